package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

var signalIgnored = map[string]func(){
	"ignore": func() {
		signal.Ignore(syscall.SIGTERM)
		idle()
	},
	"default": idle,
	"notify": func() {
		signal.Ignore(syscall.SIGTERM)
		stop := make(chan os.Signal, 1)
		signal.Notify(stop, syscall.SIGTERM)
		fmt.Println("ready")
		<-stop
	},
}

func idle() {
	fmt.Println("ready")
	time.Sleep(time.Hour)
}
