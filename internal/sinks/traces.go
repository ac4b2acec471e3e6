package sinks

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/tool"
)

// traces is the sink that exports a span for each decision, or for each MCP message under it.
type traces struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

func otlpSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// tracesAreOn reports whether OpenTelemetry's variables name a collector.
func tracesAreOn() bool {
	isDisabled := strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none"
	return otlpSetting("ENDPOINT") != "" && !isDisabled
}

func newTraces(ctx context.Context) (*traces, error) {
	exporter, err := newExporter(ctx)
	if err != nil {
		return nil, err
	}
	defaultName := resource.WithAttributes(attribute.String("service.name", "toolgate"))
	service, err := resource.New(ctx, defaultName, resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	return &traces{provider: provider, tracer: provider.Tracer("toolgate")}, nil
}

func newExporter(ctx context.Context) (sdk.SpanExporter, error) {
	protocol := otlpSetting("PROTOCOL")
	switch protocol {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; set it to http/protobuf or grpc", protocol)
	}
}

func (t *traces) record(event *audit.Event) {
	if len(event.Operations) == 0 {
		t.export(event, &tool.Operation{})
	}
	for i := range event.Operations {
		t.export(event, &event.Operations[i])
	}
}

func (t *traces) export(event *audit.Event, operation *tool.Operation) {
	described := span{decision: &event.Decision, operation: operation}
	name, kind := described.nameAndKind()
	began := cmp.Or(event.Began, event.Time)
	options := []trace.SpanStartOption{trace.WithTimestamp(began), trace.WithSpanKind(kind)}

	// MCP's context outranks that of the transport, which becomes a link.
	parent := spanContext(event.Trace, operation.HTTPState)
	if inMessage := spanContext(operation.Parent, operation.State); inMessage.IsValid() {
		if parent.IsValid() && parent.SpanID() != inMessage.SpanID() {
			options = append(options, trace.WithLinks(trace.Link{SpanContext: parent}))
		}
		parent = inMessage
	}

	_, started := t.tracer.Start(trace.ContextWithRemoteSpanContext(context.Background(), parent), name, options...)
	defer started.End(trace.WithTimestamp(began.Add(event.Took)))
	if !started.IsRecording() {
		return
	}
	started.SetAttributes(described.attributes()...)
	if described.errorType() != "" {
		started.SetStatus(codes.Error, string(event.Code))
	}
}

// spanContext is not valid if the traceparent is not. A bad tracestate is dropped.
func spanContext(traceparent, tracestate string) trace.SpanContext {
	carrier := propagation.MapCarrier{"traceparent": traceparent, "tracestate": tracestate}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
}

// close sends the spans that are waiting, and ends the export.
func (t *traces) close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		slog.Error("the last spans were not sent", "error", err)
	}
}
