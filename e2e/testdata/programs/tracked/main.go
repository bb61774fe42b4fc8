package main

import (
	"context"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

func main() {
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	if err != nil {
		log.Fatal(err)
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	var work sync.WaitGroup
	server := &http.Server{
		ConnContext: func(base context.Context, conn net.Conn) context.Context {
			work.Add(1)
			if os.Args[1] == "closes" {
				context.AfterFunc(ctx, func() { conn.Close() })
			}
			return base
		},
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				work.Done()
			}
		},
	}
	server.Serve(listener)
	if os.Args[1] == "slow" {
		work.Add(1)
		go func() { time.Sleep(time.Minute); os.Exit(0) }()
	}
	work.Wait()
}
