package rules

import (
	"context"

	"toolgate.example/toolgate/internal/tool"
)

func (r *redaction) loadRequests(*Loader, *redactionSettings) {}

func (r *redaction) checkRequest(context.Context, *tool.Input, *tool.Outcome) {}
