package a2a

import (
	"cmp"
	"context"
	"encoding/base64"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"sync"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	a2agrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"github.com/go-json-experiment/json"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

// newGRPC returns the gRPC binding, which speaks 1.0 and is the SDK's.
func newGRPC(s *service) http.HandlerFunc {
	server := sync.OnceValue(func() *grpc.Server {
		server := grpc.NewServer(grpc.MaxRecvMsgSize(door.MaxBodyBytes),
			grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
				result, err := door.Contain(s.log, func() (any, error) { return next(ctx, request) })
				return result, grpcError(err)
			}),
			grpc.StreamInterceptor(func(target any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
				_, err := door.Contain(s.log, func() (any, error) { return nil, next(target, stream) })
				return grpcError(err)
			}))
		a2agrpc.NewHandler(grpcHandler{s}).RegisterWith(server)
		return server
	})
	return func(w http.ResponseWriter, r *http.Request) {
		if err := checkVersion(r); err != nil {
			refuseGRPC(w, err)
			return
		}
		// The server reads ahead without bound. The margin lets it be the one to refuse a large message.
		r.Body = http.MaxBytesReader(w, r.Body, 2*door.MaxBodyBytes)
		server().ServeHTTP(w, r)
	}
}

// A grpcHandler is the service as the SDK's RequestHandler. Its errors are gRPC's own.
type grpcHandler struct{ service *service }

func (h grpcHandler) SendMessage(ctx context.Context, request *sdk.SendMessageRequest) (sdk.SendMessageResult, error) {
	// One reader takes the messages of every binding.
	params, err := json.Marshal(request, json.Deterministic(true))
	if err != nil {
		return nil, grpcError(park.Errorf(park.CodeBadRequest, "the message has no JSON form: %.200s", err))
	}
	retryKey := cmp.Or(metadata.ValueFromIncomingContext(ctx, retryHeader)...)
	return grpcTask(h.service.send(ctx, params, dialect10, retryKey))
}

func (h grpcHandler) SendStreamingMessage(ctx context.Context, request *sdk.SendMessageRequest) iter.Seq2[sdk.Event, error] {
	return func(yield func(sdk.Event, error) bool) { yield(h.SendMessage(ctx, request)) }
}

func (h grpcHandler) GetTask(ctx context.Context, request *sdk.GetTaskRequest) (*sdk.Task, error) {
	return grpcTask(h.service.get(ctx, request.ID))
}

func (grpcHandler) ListTasks(_ context.Context, request *sdk.ListTasksRequest) (*sdk.ListTasksResponse, error) {
	return listTasks(request.PageSize), nil
}

func (h grpcHandler) CancelTask(ctx context.Context, request *sdk.CancelTaskRequest) (*sdk.Task, error) {
	return nil, grpcError(h.service.cancel(ctx, request.ID))
}

func (h grpcHandler) SubscribeToTask(ctx context.Context, request *sdk.SubscribeToTaskRequest) iter.Seq2[sdk.Event, error] {
	return func(yield func(sdk.Event, error) bool) { yield(nil, grpcError(h.service.subscribe(ctx, request.ID))) }
}

func (grpcHandler) GetTaskPushConfig(context.Context, *sdk.GetTaskPushConfigRequest) (*sdk.PushConfig, error) {
	return nil, grpcError(noPush())
}

func (grpcHandler) ListTaskPushConfigs(context.Context, *sdk.ListTaskPushConfigRequest) (*sdk.ListTaskPushConfigResponse, error) {
	return nil, grpcError(noPush())
}

func (grpcHandler) CreateTaskPushConfig(context.Context, *sdk.PushConfig) (*sdk.PushConfig, error) {
	return nil, grpcError(noPush())
}

func (grpcHandler) DeleteTaskPushConfig(context.Context, *sdk.DeleteTaskPushConfigRequest) error {
	return grpcError(noPush())
}

func (grpcHandler) GetExtendedAgentCard(context.Context, *sdk.GetExtendedAgentCardRequest) (*sdk.AgentCard, error) {
	return nil, grpcError(noExtendedCard())
}

// grpcTask gives what the service returned the SDK's form.
func grpcTask(t *task, err error) (*sdk.Task, error) {
	if err != nil {
		return nil, grpcError(err)
	}
	encoded, err := door.Marshal(&t.data)
	if err != nil {
		return nil, grpcError(err)
	}
	var data map[string]any
	if err := json.Unmarshal(encoded, &data); err != nil {
		return nil, grpcError(err)
	}
	parts := sdk.ContentParts{sdk.NewDataPart(data)}
	if t.withText {
		parts = append(parts, sdk.NewTextPart(string(encoded)))
	}
	return &sdk.Task{
		ID: t.id, ContextID: t.contextID,
		Status:    sdk.TaskStatus{State: sdk.TaskStateCompleted, Timestamp: new(t.at.UTC())},
		Artifacts: []*sdk.Artifact{{ID: artifactID, Name: t.name, Parts: parts}},
	}, nil
}

// grpcError gives err a status, unless it has one or is nil.
func grpcError(err error) error {
	if _, stated := status.FromError(err); stated {
		return err
	}
	return grpcStatus(err).Err()
}

func grpcStatus(err error) *status.Status {
	r := newRefusal(err)
	plain := status.New(codes.Code(r.grpc), r.message)
	detailed, _ := plain.WithDetails(&errdetails.ErrorInfo{Reason: sdk.ErrorReason(r.kind), Domain: sdk.ProtocolDomain, Metadata: r.metadata()})
	return cmp.Or(detailed, plain)
}

// refuseGRPC sends a response that is only trailers, as gRPC allows for an error.
func refuseGRPC(w http.ResponseWriter, err error) {
	refused, header := grpcStatus(err), w.Header()
	header.Set("Content-Type", "application/grpc")
	header.Set("Grpc-Status", strconv.Itoa(int(refused.Code())))
	header.Set("Grpc-Message", url.PathEscape(refused.Message()))
	if details, err := proto.Marshal(refused.Proto()); err == nil {
		header.Set("Grpc-Status-Details-Bin", base64.RawStdEncoding.EncodeToString(details))
	}
	w.WriteHeader(http.StatusOK)
}
