package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// trapping makes / keep every request for good.
var trapping atomic.Bool

var sayCaught = sync.OnceFunc(func() { fmt.Println("caught") })

// compute works for 10 ms without ever waiting.
func compute(http.ResponseWriter, *http.Request) {
	for begun := time.Now(); time.Since(begun) < 10*time.Millisecond; {
	}
}

var abortable atomic.Int64

// abortSecond keeps its second request for a while and then resets the connection.
func abortSecond(w http.ResponseWriter, _ *http.Request) {
	if abortable.Add(1) != 2 {
		return
	}
	time.Sleep(300 * time.Millisecond)
	conn, _, err := http.NewResponseController(w).Hijack()
	must(0, err)
	must(0, conn.(*net.TCPConn).SetLinger(0))
	must(0, conn.Close())
	fmt.Println("aborted")
}

// unframed takes a while, and marks its end only by closing the connection.
func unframed(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Transfer-Encoding", "identity")
	_, _ = io.WriteString(w, "the start, ")
	must(0, http.NewResponseController(w).Flush())
	time.Sleep(300 * time.Millisecond)
	_, _ = io.WriteString(w, "the end")
}

// echo answers with the body while it is still reading it.
func echo(w http.ResponseWriter, r *http.Request) {
	must(0, http.NewResponseController(w).EnableFullDuplex())
	_, _ = io.Copy(w, r.Body)
}
