//go:build ignore

// usage: server graceful|stop|endless|sick|opaque. A call takes responseSize ms and ends with responseStatus.
package main

import (
	"context"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	hpb "google.golang.org/grpc/health/grpc_health_v1"
	pb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

type service struct {
	pb.UnimplementedTestServiceServer
}

var quit, endStreams = context.WithCancel(context.Background())

func (service) UnaryCall(_ context.Context, r *pb.SimpleRequest) (*pb.SimpleResponse, error) {
	if quit.Err() != nil && os.Getenv("CANCELS") != "" {
		return nil, status.Error(codes.Canceled, "")
	}
	time.Sleep(time.Duration(r.ResponseSize) * time.Millisecond)
	return &pb.SimpleResponse{Hostname: "done"}, status.Error(codes.Code(r.ResponseStatus.GetCode()), "as asked")
}

func (service) StreamingOutputCall(_ *pb.StreamingOutputCallRequest, s pb.TestService_StreamingOutputCallServer) error {
	for quit.Err() == nil && s.Send(&pb.StreamingOutputCallResponse{}) == nil {
		time.Sleep(200 * time.Millisecond)
	}
	return nil
}

func (service) FullDuplexCall(s pb.TestService_FullDuplexCallServer) error {
	left := make(chan error)
	go func() {
		for {
			if _, err := s.Recv(); err != nil {
				left <- err
			}
		}
	}()
	select {
	case <-left:
	case <-quit.Done():
	}
	return nil
}

func main() {
	var options []grpc.ServerOption
	if os.Getenv("GZIP") != "" {
		options = append(options, grpc.RPCCompressor(grpc.NewGZIPCompressor()))
	}
	mode, term, server, state := os.Args[1], make(chan os.Signal, 1), grpc.NewServer(options...), health.NewServer()
	signal.Notify(term, syscall.SIGTERM)
	pb.RegisterTestServiceServer(server, service{})
	hpb.RegisterHealthServer(server, state)
	if mode == "opaque" {
		set := &descriptorpb.FileDescriptorSet{}
		protoregistry.GlobalFiles.RangeFiles(func(file protoreflect.FileDescriptor) bool {
			set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
			return true
		})
		data, _ := proto.Marshal(set)
		os.WriteFile(os.Getenv("TMP")+"/protoset", data, 0o644)
	} else {
		reflection.Register(server)
	}
	if mode == "sick" {
		state.Shutdown() // NOT_SERVING
	}
	listener, _ := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	go server.Serve(listener)
	<-term
	if mode == "stop" {
		server.Stop()
	} else if mode == "graceful" {
		endStreams()
		if os.Getenv("CANCELS") != "" {
			time.Sleep(500 * time.Millisecond)
		}
	}
	server.GracefulStop()
}
