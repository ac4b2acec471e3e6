package rules

import (
	"context"

	"toolgate.example/toolgate/internal/tool"
)

func (r *redaction) loadResults(*Loader, *redactionSettings) {}

func (r *redaction) checkResult(context.Context, *tool.Input, *tool.Outcome) {}
