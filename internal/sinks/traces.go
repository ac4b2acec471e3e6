package sinks

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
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
	"toolgate.example/toolgate/policy/decision"
)

// maxSpanTools keeps an agent's whole toolbox out of every span.
const maxSpanTools = 16

// traces is the sink that exports a span for each decision, under the proxy's own span.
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

// record leaves out the findings, whose messages may quote a key of the arguments.
func (t *traces) record(event *audit.Event) {
	carrier := propagation.MapCarrier{"traceparent": event.Trace}
	parent := propagation.TraceContext{}.Extract(context.Background(), carrier)
	name := "toolgate " + string(event.Stage)
	began := cmp.Or(event.Began, event.Time)
	_, span := t.tracer.Start(parent, name, trace.WithTimestamp(began), trace.WithSpanKind(trace.SpanKindServer))
	defer span.End(trace.WithTimestamp(began.Add(event.Took)))
	if !span.IsRecording() {
		return
	}
	span.SetAttributes(spanAttributes(&event.Decision)...)
	if event.Verdict == decision.Block && event.Code.Status() >= http.StatusInternalServerError {
		span.SetStatus(codes.Error, string(event.Code))
	}
}

func spanAttributes(d *decision.Decision) []attribute.KeyValue {
	var attributes []attribute.KeyValue
	add := func(name, value string) {
		if value != "" {
			attributes = append(attributes, attribute.String("toolgate."+name, value))
		}
	}
	if d.Code != decision.UnknownCall { // the id of an unknown call is the client's text
		add("decision_id", d.ID)
	}
	add("pack", d.Pack)
	add("verdict", string(d.Verdict))
	add("code", string(d.Code))
	add("policy", d.Policy)
	add("shadow_verdict", string(d.ShadowVerdict))
	add("effect", string(d.Effect))
	if tools := d.Details.RequestedTools; len(tools) > 0 {
		first := tools[:min(len(tools), maxSpanTools)]
		attributes = append(attributes, attribute.StringSlice("toolgate.tools", spanNames(first)))
	}
	return attributes
}

// spanNames names a remote server by its host alone, since its path may be a
// secret and traces travel further than the log.
func spanNames(tools []string) []string {
	names := tool.DisplayAll(tools)
	for i, name := range names {
		if scheme, address, isURL := strings.Cut(name, "://"); isURL {
			host, _, _ := strings.Cut(address, "/")
			names[i] = scheme + "://" + host
		}
	}
	return names
}

// close sends the spans that are waiting, and ends the export.
func (t *traces) close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		slog.Error("the last spans were not sent", "error", err)
	}
}
