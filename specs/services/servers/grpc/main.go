// A gRPC server that stops well. It serves gRPC's own test service, which needs no protoc.
package main

import (
	"context"
	"log"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	pb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"
)

type service struct {
	pb.UnimplementedTestServiceServer
	stopping <-chan struct{}
}

// UnaryCall takes responseSize milliseconds.
func (service) UnaryCall(_ context.Context, r *pb.SimpleRequest) (*pb.SimpleResponse, error) {
	time.Sleep(time.Duration(r.ResponseSize) * time.Millisecond)
	return &pb.SimpleResponse{Hostname: "done"}, nil
}

// StreamingOutputCall must watch for the stop itself, or GracefulStop would wait for it for ever.
func (s service) StreamingOutputCall(_ *pb.StreamingOutputCallRequest, stream pb.TestService_StreamingOutputCallServer) error {
	for stream.Send(&pb.StreamingOutputCallResponse{}) == nil {
		select {
		case <-s.stopping:
			return status.Error(codes.Unavailable, "the server is stopping")
		case <-time.After(200 * time.Millisecond):
		}
	}
	return nil
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	server, state := grpc.NewServer(), health.NewServer()
	pb.RegisterTestServiceServer(server, service{stopping: ctx.Done()})
	grpc_health_v1.RegisterHealthServer(server, state)
	reflection.Register(server)
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	if err != nil {
		log.Fatal(err)
	}
	go server.Serve(listener)
	<-ctx.Done()
	state.Shutdown()
	server.GracefulStop()
}
