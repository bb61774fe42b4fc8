package main

import (
	"fmt"
	"sync"
	"time"
)

var deadlock = map[string]func(){
	"wait-under-lock":   func() { withWorker((*service).waitUnderLock) },
	"wait-after-unlock": func() { withWorker((*service).waitAfterUnlock) },
	"lock-twice":        func() { withWorker((*service).lockTwice) },
	"two-orders":        func() { twoLocks(true) },
	"one-order":         func() { twoLocks(false) },
}

type service struct {
	mu      sync.Mutex
	closed  bool
	workers sync.WaitGroup
}

// withWorker has a worker that needs the lock to learn that the service is closed.
func withWorker(stop func(*service)) {
	s := &service{}
	s.workers.Go(func() {
		for !s.isClosed() {
			time.Sleep(10 * time.Millisecond)
		}
	})
	<-ready().Done()
	fmt.Println("closing")
	stop(s)
}

func (s *service) isClosed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}

func (s *service) waitUnderLock() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.workers.Wait()
}

func (s *service) lockTwice() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isClosed() {
		s.closed = true
	}
}

func (s *service) waitAfterUnlock() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock() // not deferred
	s.workers.Wait()
}

// twoLocks has a worker take its second lock only once the shutdown has begun.
func twoLocks(reversed bool) {
	var a, b sync.Mutex
	holding, closing := make(chan bool), make(chan bool)
	go func() {
		a.Lock()
		defer a.Unlock()
		close(holding)
		<-closing
		b.Lock()
		defer b.Unlock()
	}()
	<-holding
	<-ready().Done()
	fmt.Println("closing")
	if reversed {
		b.Lock()
		close(closing)
		a.Lock()
		return
	}
	close(closing)
	a.Lock()
	b.Lock()
}
