package decision

import "net/http"

// A Code names the cause of a refusal. Codes never change their meaning.
type Code string

// The codes.
const (
	MalformedBody         Code = "malformed_body"
	AmbiguousBody         Code = "ambiguous_body"
	InvalidArguments      Code = "invalid_arguments"
	Unauthenticated       Code = "unauthenticated"
	UndeclaredTool        Code = "undeclared_tool"
	DeniedTool            Code = "denied_tool"
	UndeclaredResource    Code = "undeclared_resource"
	DeniedResource        Code = "denied_resource"
	UndeclaredPrompt      Code = "undeclared_prompt"
	DeniedPrompt          Code = "denied_prompt"
	SemanticRejected      Code = "semantic_rejected"
	MissingSchema         Code = "missing_schema"
	BlockedPattern        Code = "blocked_pattern"
	MissingScope          Code = "missing_scope"
	RecipientNotAllowed   Code = "recipient_not_allowed"
	PathNotAllowed        Code = "path_not_allowed"
	URLNotAllowed         Code = "url_not_allowed"
	CommandNotAllowed     Code = "command_not_allowed"
	UnreadableCall        Code = "unreadable_call"
	ConditionFailed       Code = "condition_failed"
	UntrustedSource       Code = "untrusted_source"
	SensitiveData         Code = "sensitive_data"
	RedactedValue         Code = "redacted_value"
	NoPack                Code = "no_pack"
	TooLarge              Code = "too_large"
	UnsupportedBody       Code = "unsupported_body"
	BodyUnavailable       Code = "body_unavailable"
	InternalError         Code = "internal_error"
	SemanticError         Code = "semantic_error"
	IdentityUnavailable   Code = "identity_unavailable"
	ResponseUnavailable   Code = "response_unavailable"
	InvalidResult         Code = "invalid_result"
	UnreadableResponse    Code = "unreadable_response"
	MissingIdempotencyKey Code = "missing_idempotency_key"
	ApprovalRequired      Code = "approval_required"
	ApprovalDenied        Code = "approval_denied"
	KeyReused             Code = "key_reused"
	InFlight              Code = "in_flight"
	EffectUnknown         Code = "effect_unknown"
	BudgetExceeded        Code = "budget_exceeded"
	StoreUnavailable      Code = "store_unavailable"
	UnknownCall           Code = "unknown_call"
	CallCancelled         Code = "call_cancelled"
	PinMismatch           Code = "pin_mismatch"
	Overloaded            Code = "overloaded"
	HostNotAllowed        Code = "host_not_allowed"
	NoUpstream            Code = "no_upstream"
	UpstreamUnavailable   Code = "upstream_unavailable"
)

// Codes returns every code.
func Codes() []Code {
	return []Code{
		MalformedBody, AmbiguousBody, InvalidArguments, Unauthenticated, UndeclaredTool, DeniedTool, UndeclaredResource,
		DeniedResource, UndeclaredPrompt, DeniedPrompt, SemanticRejected, MissingSchema, BlockedPattern, MissingScope,
		RecipientNotAllowed, PathNotAllowed, URLNotAllowed, CommandNotAllowed, UnreadableCall, ConditionFailed, UntrustedSource,
		SensitiveData, RedactedValue, NoPack, TooLarge, UnsupportedBody, BodyUnavailable, InternalError, SemanticError,
		IdentityUnavailable, ResponseUnavailable, InvalidResult, UnreadableResponse, MissingIdempotencyKey, ApprovalRequired,
		ApprovalDenied, KeyReused, InFlight, EffectUnknown, BudgetExceeded, StoreUnavailable, UnknownCall, CallCancelled,
		PinMismatch, Overloaded, HostNotAllowed, NoUpstream, UpstreamUnavailable,
	}
}

var statuses = map[Code]int{
	MalformedBody:         http.StatusBadRequest,
	AmbiguousBody:         http.StatusBadRequest,
	InvalidArguments:      http.StatusBadRequest,
	Unauthenticated:       http.StatusUnauthorized,
	IdentityUnavailable:   http.StatusServiceUnavailable,
	TooLarge:              http.StatusRequestEntityTooLarge,
	UnsupportedBody:       http.StatusUnsupportedMediaType,
	BodyUnavailable:       http.StatusInternalServerError,
	InternalError:         http.StatusInternalServerError,
	SemanticError:         http.StatusServiceUnavailable,
	MissingIdempotencyKey: http.StatusBadRequest,
	KeyReused:             http.StatusConflict,
	InFlight:              http.StatusConflict,
	CallCancelled:         http.StatusConflict,
	EffectUnknown:         http.StatusConflict,
	BudgetExceeded:        http.StatusTooManyRequests,
	StoreUnavailable:      http.StatusServiceUnavailable,
	Overloaded:            http.StatusServiceUnavailable,
	UnknownCall:           http.StatusNotFound,
	ResponseUnavailable:   http.StatusInternalServerError,
	NoUpstream:            http.StatusNotFound,
	UpstreamUnavailable:   http.StatusBadGateway,
	InvalidResult:         http.StatusBadGateway,
	UnreadableResponse:    http.StatusBadGateway,
}

// Status is the HTTP status that goes with the code.
func (c Code) Status() int {
	if status, listed := statuses[c]; listed {
		return status
	}
	return http.StatusForbidden
}
