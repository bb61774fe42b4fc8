package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

var (
	// stopping lets the slow endpoints finish, so that no test depends on how long they take.
	stopping  = make(chan struct{})
	dismissed = make(chan struct{})
	statuses  = make(chan int)
	unready   atomic.Bool
	hijacked  sync.WaitGroup
	block     = []byte(strings.Repeat("x", 1<<20))
)

// answerNext returns once 20 requests for / have got the status, or 200 if it is no number.
func answerNext(status string) {
	code, _ := strconv.Atoi(status)
	for range 20 {
		statuses <- cmp.Or(code, http.StatusOK)
	}
}

func routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		if trapping.Load() {
			sayCaught()
			select {}
		}
		if *sick {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		select {
		case status := <-statuses:
			w.WriteHeader(status)
		default:
		}
		_, _ = io.WriteString(w, "ok\n")
	})
	mux.HandleFunc("/ready", func(w http.ResponseWriter, _ *http.Request) {
		if unready.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("/dismiss", func(http.ResponseWriter, *http.Request) { close(dismissed) })
	mux.HandleFunc("/slow", slow)
	mux.HandleFunc("/nap", func(http.ResponseWriter, *http.Request) { time.Sleep(20 * time.Millisecond) })
	mux.HandleFunc("/spin", func(http.ResponseWriter, *http.Request) {
		for {
			select {
			case <-stopping:
				return
			default:
				runtime.Gosched()
			}
		}
	})
	mux.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(block)
		}
	})
	mux.HandleFunc("/huge/{mebibytes}", func(w http.ResponseWriter, r *http.Request) {
		<-stopping
		for range must(strconv.Atoi(r.PathValue("mebibytes"))) {
			_, _ = w.Write(block)
		}
		_, _ = io.WriteString(w, "the end")
	})
	mux.HandleFunc("/raw", raw)
	mux.HandleFunc("/compute", compute)
	mux.HandleFunc("/abort-second", abortSecond)
	mux.HandleFunc("/unframed", unframed)
	mux.HandleFunc("/echo", echo)
	mux.HandleFunc("/closing", func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.Close) })
	return mux
}

// slow reads the body only after the signal, and says what it was asked.
func slow(w http.ResponseWriter, r *http.Request) {
	<-stopping
	body, _ := io.ReadAll(r.Body)
	if status, err := strconv.Atoi(r.URL.Query().Get("status")); err == nil {
		w.Header().Set("Location", "/")
		w.WriteHeader(status)
	}
	user, password, _ := r.BasicAuth()
	_, _ = fmt.Fprintf(w, "%s host=%s token=%s user=%s:%s body=%d:%.20s done", r.Method, r.Host, r.Header.Get("X-Token"), user, password, len(body), body)
}

// raw sends the query's first at once, its last at the stop, and then its again
// without end. A | stands for CRLF. With close it does not wait for the stop.
func raw(w http.ResponseWriter, r *http.Request) {
	hijacked.Add(1)
	defer hijacked.Done()
	conn, _, err := http.NewResponseController(w).Hijack()
	must(0, err)
	defer func() { _ = conn.Close() }()
	query := r.URL.Query()
	send := func(part string, times int) bool {
		_, err := io.WriteString(conn, strings.Repeat(strings.ReplaceAll(query.Get(part), "|", "\r\n"), times))
		return err == nil
	}
	if send("first", 1); !query.Has("close") {
		<-stopping
	}
	send("last", 1)
	for query.Has("again") && send("again", 1000) {
	}
}
