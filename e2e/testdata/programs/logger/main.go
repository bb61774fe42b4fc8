// Logs in the background. The argument is how long the shutdown waits for the last line.
package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	patience, _ := time.ParseDuration(os.Args[1])
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	lines, flushed := make(chan string, 100), make(chan bool)
	go func() {
		for line := range lines {
			fmt.Println(line)
		}
		close(flushed)
	}()
	lines <- "ready"
	<-stop
	lines <- "stopping"
	close(lines)
	select {
	case <-flushed:
	case <-time.After(patience):
	}
}
