package rules

import (
	"context"

	"toolgate.example/toolgate/internal/tool"
)

func (r *redaction) loadCalls(*Loader, *redactionSettings) {}

func (r *redaction) checkCalls(context.Context, *tool.Input, *tool.Outcome) {}

type redactionToolsSettings struct{}

type redactionCalls struct{}
