// Sockets serves HTTP/1.1, HTTP/2 and WebSocket, without TLS and with it. Its argument says how it stops:
// by a close code for its WebSockets, at once (exit), or with no word to them (forget).
package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/coder/websocket"
)

var stopping, _ = signal.NotifyContext(context.Background(), syscall.SIGTERM)

var sockets sync.WaitGroup

func serveSocket(w http.ResponseWriter, r *http.Request) {
	sockets.Add(1)
	defer sockets.Done()
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	if code, err := strconv.Atoi(os.Args[1]); err == nil {
		context.AfterFunc(stopping, func() { _ = socket.Close(websocket.StatusCode(code), "") })
	}
	if r.URL.Query().Has("flood") {
		go func() {
			for block := make([]byte, 1<<20); socket.Write(context.Background(), websocket.MessageBinary, block) == nil; {
			}
		}()
	}
	for {
		kind, message, err := socket.Read(context.Background())
		if err != nil {
			return
		}
		_ = socket.Write(context.Background(), kind, message)
	}
}

func main() {
	http.HandleFunc("/socket", serveSocket)
	http.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(500 * time.Millisecond) })
	http.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
	http.HandleFunc("/flood", func(w http.ResponseWriter, r *http.Request) {
		block := []byte(strings.Repeat("x", 1<<20))
		for sent := 1; stopping.Err() == nil && r.Context().Err() == nil; sent++ {
			if _, _ = w.Write(block); sent == 400 {
				fmt.Println("flooded")
			}
		}
	})
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	if err != nil {
		panic(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Protocols: new(http.Protocols)}, EnableHTTP2: true}
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetHTTP2(true)
	server.Config.Protocols.SetUnencryptedHTTP2(os.Getenv("NO_H2C") == "")
	if os.Getenv("TLS") != "" {
		server.StartTLS()
	} else {
		server.Start()
	}
	fmt.Println("ready")
	<-stopping.Done()
	if os.Args[1] != "exit" {
		_ = server.Config.Shutdown(context.Background())
		sockets.Wait()
	}
}
