// Server is an HTTP server that stops and reloads in good and bad ways.
package main

import (
	"context"
	"crypto/tls"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/signal"
	"strconv"
	"syscall"
)

var (
	host   = flag.String("host", "127.0.0.1", "an address, or mapped for 127.0.0.1 on an IPv6 socket")
	port   = flag.String("port", os.Getenv("PORT"), "the port")
	secure = flag.Bool("tls", false, "serve https")
	sick   = flag.Bool("sick", false, "answer / with 503")
	proxy  = flag.String("proxy", "", "pass every request on to this URL")
	stop   = flag.String("stop", "graceful", "on TERM: graceful, abrupt, deaf, stuck, lame-duck, trap, or a status to answer 20 times first")
	reload = flag.String("reload", "keep", "on HUP: keep, or a status to answer 20 times")
)

func main() {
	flag.Parse()
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGHUP)
	server := &http.Server{Handler: routes()}
	if *proxy != "" {
		server.Handler = httputil.NewSingleHostReverseProxy(must(url.Parse(*proxy)))
	}
	server.RegisterOnShutdown(func() { close(stopping) })
	listener := listen()
	go func() { _ = server.Serve(listener) }()
	fmt.Println("ready")

	for <-signals == syscall.SIGHUP {
		answerNext(*reload)
		fmt.Println("reloaded")
	}
	switch *stop {
	case "graceful":
	case "abrupt":
		return
	case "stuck":
		_ = listener.Close()
		fallthrough
	case "deaf":
		for range signals {
		}
	case "trap":
		trapping.Store(true)
		<-signals
		return
	case "lame-duck":
		unready.Store(true)
		<-dismissed
	default:
		answerNext(*stop)
	}
	if err := server.Shutdown(context.Background()); err != nil {
		log.Fatal(err)
	}
	hijacked.Wait()
}

func listen() net.Listener {
	if *host == "mapped" { // package net would make it an IPv4 socket
		fd := must(syscall.Socket(syscall.AF_INET6, syscall.SOCK_STREAM, 0))
		address := &syscall.SockaddrInet6{Port: must(strconv.Atoi(*port)), Addr: [16]byte(net.IPv4(127, 0, 0, 1))}
		must(0, syscall.Bind(fd, address))
		must(0, syscall.Listen(fd, 128))
		file := os.NewFile(uintptr(fd), "listener")
		defer func() { _ = file.Close() }()
		return must(net.FileListener(file))
	}
	listener := must(net.Listen("tcp", net.JoinHostPort(*host, *port)))
	if *secure {
		lender := httptest.NewTLSServer(nil) // of a certificate
		lender.Close()
		return tls.NewListener(listener, &tls.Config{Certificates: lender.TLS.Certificates})
	}
	return listener
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
