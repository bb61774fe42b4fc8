package main

import (
	"context"
	"log"
	"net"
	"net/http"
	"os"
	"time"
)

var openConnection = map[string]func(){
	"wait": func() {
		if err := serveUntilSignal().Shutdown(context.Background()); err != nil {
			log.Fatal(err)
		}
	},
	"deadline": func() {
		server := serveUntilSignal()
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			server.Close()
		}
	},
}

// serveUntilSignal gives each client a whole answer, but keeps its connection
// busy, so that only a deadline can end it.
func serveUntilSignal() *http.Server {
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "0")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})}
	go func() { _ = server.Serve(listener) }()
	<-ready().Done()
	return server
}
