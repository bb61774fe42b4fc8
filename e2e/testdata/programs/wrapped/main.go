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

var work sync.WaitGroup

type counting struct{ net.Listener }

func (l counting) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	work.Add(1)
	return counted{conn, new(sync.Once)}, nil
}

type counted struct {
	net.Conn
	once *sync.Once
}

func (c counted) Close() error {
	defer c.once.Do(work.Done)
	return c.Conn.Close()
}

func main() {
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	if err != nil {
		log.Fatal(err)
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	server := &http.Server{Handler: http.NotFoundHandler()}
	server.Serve(counting{listener})
	switch os.Args[1] {
	case "closes":
		server.SetKeepAlivesEnabled(false)
	case "slow":
		work.Add(1)
		go func() { time.Sleep(time.Minute); os.Exit(0) }()
	}
	work.Wait()
}
