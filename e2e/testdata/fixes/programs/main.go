// Programs has the Go faults of docs/causes.md and their fixes. Its arguments
// are a cause and a way to behave.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	cause, way := os.Args[1], os.Args[2]
	programs := map[string]map[string]func(){
		"signal-ignored":  signalIgnored,
		"not-forwarded":   notForwarded,
		"deadlock":        deadlock,
		"open-connection": openConnection,
		"busy-loop":       busyLoop,
	}
	program, ok := programs[cause][way]
	if !ok {
		log.Fatal("no such program")
	}
	program()
}

// ready announces the program, and returns a context that a signal to stop ends.
func ready() context.Context {
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	fmt.Println("ready")
	return ctx
}
