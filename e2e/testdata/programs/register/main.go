// Command register makes a temporary file that its TERM handler removes.
// With an argument, it creates and registers the file under one lock.
package main

import (
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

func main() {
	var mu sync.Mutex
	var name string
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	go func() {
		<-signals
		mu.Lock()
		_ = os.Remove(name)
		os.Exit(143)
	}()
	fixed := len(os.Args) > 1
	if fixed {
		mu.Lock()
	}
	file, err := os.CreateTemp("", "job")
	if err != nil {
		log.Fatal(err)
	}
	if !fixed {
		mu.Lock()
	}
	name = file.Name()
	mu.Unlock()
	fmt.Println("ready")
	time.Sleep(time.Hour)
}
