package audit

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

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// maxSpanTools keeps an agent's whole toolbox out of every span.
const maxSpanTools = 16

// Traces export a span for each decision, under the proxy's own.
type Traces struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

func otlpSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// NewTraces goes by OpenTelemetry's own variables, and returns nil if they name no collector.
func NewTraces(ctx context.Context) (*Traces, error) {
	if otlpSetting("ENDPOINT") == "" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none" {
		return nil, nil
	}
	var exporter sdk.SpanExporter
	var err error
	switch protocol := otlpSetting("PROTOCOL"); protocol {
	case "", "http/protobuf":
		exporter, err = otlptracehttp.New(ctx)
	case "grpc":
		exporter, err = otlptracegrpc.New(ctx)
	default:
		err = fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; set it to http/protobuf or grpc", protocol)
	}
	if err != nil {
		return nil, err
	}
	about, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "toolgate")), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(about))
	return &Traces{provider, provider.Tracer("toolgate")}, nil
}

// Record leaves out the findings, whose messages may quote a key of the arguments.
func (t *Traces) Record(seen *decision.Observation) {
	parent := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": seen.Trace})
	_, span := t.tracer.Start(parent, "toolgate "+string(seen.Stage), trace.WithTimestamp(seen.Time), trace.WithSpanKind(trace.SpanKindServer))
	defer span.End(trace.WithTimestamp(seen.Time.Add(seen.Took)))
	if !span.IsRecording() {
		return
	}
	for name, value := range map[string]string{
		"decision_id": seen.ID, "pack": seen.Pack, "verdict": string(seen.Verdict), "code": string(seen.Code),
		"policy": seen.Policy, "shadow_verdict": string(seen.ShadowVerdict), "effect": string(seen.Effect),
	} {
		if value != "" && (name != "decision_id" || seen.Code != decision.UnknownCall) { // that id is the client's text
			span.SetAttributes(attribute.String("toolgate."+name, value))
		}
	}
	if tools := seen.Details.RequestedTools; len(tools) > 0 {
		span.SetAttributes(attribute.StringSlice("toolgate.tools", spanNames(tools[:min(len(tools), maxSpanTools)])))
	}
	if seen.Verdict == decision.Block && seen.Code.Status() >= http.StatusInternalServerError {
		span.SetStatus(codes.Error, string(seen.Code))
	}
}

// spanNames also cuts a remote server's path, which may be its secret: traces travel further than the log.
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

// Flush sends the spans that are waiting, and ends the export.
func (t *Traces) Flush() {
	ctx, cancel := context.WithTimeout(context.Background(), lastWait)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		slog.Error("the last spans were not sent", "error", err)
	}
}
