package main

var busyLoop = map[string]func(){
	"spin": func() {
		ready()
		for {
		}
	},
	"check": func() {
		ctx := ready()
		for ctx.Err() == nil {
		}
	},
}
