package a2a

import (
	"errors"
	"fmt"
	"net/http"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/errordetails"
	"google.golang.org/genproto/googleapis/rpc/code"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

func errorf(kind error, format string, args ...any) error {
	return sdk.NewError(kind, fmt.Sprintf(format, args...))
}

// A refusal is an error with its code in each binding. The SDK has no error for
// a server that is busy or a request that is too large, and lets no caller
// state one, so the door states its own refusals.
type refusal struct {
	kind    error // one of the SDK's
	rpc     int
	status  int
	grpc    code.Code
	message string
	code    park.Code // if the refusal is the park's
}

// newRefusal takes a *park.Error or an error of errorf's. The codes are those of
// section 5.4 of the specification, version 1.0.1.
func newRefusal(err error) refusal {
	stated, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return parkRefusal(park.AsError(err))
	}
	for _, r := range []refusal{
		{kind: sdk.ErrMethodNotFound, rpc: door.RPCMethodNotFound, status: http.StatusNotFound, grpc: code.Code_NOT_FOUND},
		{kind: sdk.ErrTaskNotFound, rpc: -32001, status: http.StatusNotFound, grpc: code.Code_NOT_FOUND},
		{kind: sdk.ErrTaskNotCancelable, rpc: -32002, status: http.StatusBadRequest, grpc: code.Code_FAILED_PRECONDITION},
		{kind: sdk.ErrPushNotificationNotSupported, rpc: -32003, status: http.StatusBadRequest, grpc: code.Code_FAILED_PRECONDITION},
		{kind: sdk.ErrUnsupportedOperation, rpc: -32004, status: http.StatusBadRequest, grpc: code.Code_FAILED_PRECONDITION},
		{kind: sdk.ErrUnsupportedContentType, rpc: -32005, status: http.StatusBadRequest, grpc: code.Code_INVALID_ARGUMENT},
		{kind: sdk.ErrVersionNotSupported, rpc: -32009, status: http.StatusBadRequest, grpc: code.Code_FAILED_PRECONDITION},
	} {
		if errors.Is(err, r.kind) {
			r.message = stated.Message
			return r
		}
	}
	return parkRefusal(park.AsError(err))
}

func parkRefusal(refused *park.Error) refusal {
	r := refusal{kind: sdk.ErrServerError, rpc: door.RPCRefused, status: door.Status(refused.Code), message: refused.Message, code: refused.Code}
	switch r.status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusConflict:
		// To A2A an unknown or finished run is a bad parameter: only a Task can be "not found".
		r.kind, r.rpc, r.status, r.grpc = sdk.ErrInvalidParams, door.RPCInvalidParams, http.StatusBadRequest, code.Code_INVALID_ARGUMENT
	case http.StatusRequestEntityTooLarge:
		r.kind, r.rpc, r.grpc = sdk.ErrInvalidParams, door.RPCInvalidParams, code.Code_INVALID_ARGUMENT
	case http.StatusForbidden:
		r.grpc = code.Code_PERMISSION_DENIED
	case http.StatusTooManyRequests:
		r.grpc = code.Code_RESOURCE_EXHAUSTED
	case http.StatusServiceUnavailable:
		r.grpc = code.Code_UNAVAILABLE
	default:
		r.kind, r.rpc, r.grpc = sdk.ErrInternalError, door.RPCInternalError, code.Code_INTERNAL
	}
	return r
}

func (r refusal) metadata() map[string]string {
	if r.code == "" {
		return nil
	}
	return map[string]string{"code": string(r.code)}
}

func (r refusal) details() []*errordetails.Typed {
	return []*errordetails.Typed{errordetails.NewErrorInfo(sdk.ErrorReason(r.kind), sdk.ProtocolDomain, r.metadata())}
}

// wrongContentType blames a body's declared type, if that is not JSON. It is
// for a body that could not be read: one that is JSON is taken under any name.
func wrongContentType(r *http.Request) error {
	switch door.MediaType(r) {
	case "", "application/json", restMediaType, "application/x-www-form-urlencoded": // the last is curl's default
		return nil
	}
	return errorf(sdk.ErrUnsupportedContentType, "%s", door.NotJSON(r))
}
