package a2a

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"strconv"
	"sync"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	a2agrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/a2apark/a2apark/internal/park/door"
)

// newGRPC returns the gRPC binding, which speaks 1.0.
func newGRPC(h *handler) http.HandlerFunc {
	server := sync.OnceValue(func() *grpc.Server {
		server := grpc.NewServer(grpc.MaxRecvMsgSize(door.MaxBodyBytes),
			grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
				return intercept(ctx, h, func() (any, error) { return next(ctx, request) })
			}),
			grpc.StreamInterceptor(func(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
				_, err := intercept(stream.Context(), h, func() (any, error) { return nil, next(service, stream) })
				return err
			}))
		a2agrpc.NewHandler(h).RegisterWith(server)
		return server
	})
	return func(w http.ResponseWriter, r *http.Request) {
		if err := checkVersion(r); err != nil {
			refuseGRPC(w, err)
			return
		}
		r = r.WithContext(newVisit(r.Context(), r.Header.Get("Idempotency-Key")).ctx)
		// The server reads ahead without bound. The margin lets it be the one to refuse a large message.
		r.Body = http.MaxBytesReader(w, r.Body, 2*door.MaxBodyBytes)
		server().ServeHTTP(w, r)
	}
}

// intercept states the handler's error, and contains a panic in the SDK's conversions.
func intercept(ctx context.Context, h *handler, call func() (any, error)) (any, error) {
	result, err := door.Contain(h.log, call)
	if _, stated := status.FromError(err); visitOf(ctx).err != nil || !stated {
		return nil, grpcStatus(cmp.Or(visitOf(ctx).err, err)).Err()
	}
	return result, err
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
