// Package worker runs tasks in other processes, and supervises them.
//
// A worker is this same program, started again with two variables in its
// environment. It reads orders from standard input and answers each on standard
// output, both as gob, until its input ends.
package worker

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/mrhost/mrhost/internal/diag"
	"github.com/mrhost/mrhost/internal/store"
	"github.com/mrhost/mrhost/internal/task"
	"github.com/mrhost/mrhost/internal/watch"
)

const (
	storeVariable = "MRHOST_WORKER_STORE"
	boardVariable = "MRHOST_WORKER_BOARD"

	// greeting ends whatever a program that embeds mrhost prints as it starts.
	greeting = "mrhost worker ready\n"
)

// A reply answers an order.
type reply struct {
	Err *diag.Error // nil if the task is done
}

// Serve returns at once, unless this process was started as a worker. Then it
// runs tasks and exits.
func Serve() {
	dir := os.Getenv(storeVariable)
	if dir == "" {
		return
	}
	// Ctrl-C reaches the whole process group. The supervisor decides what follows.
	signal.Ignore(os.Interrupt)
	if err := serve(store.Folder(dir), os.Getenv(boardVariable)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(st store.Store, boardPath string) error {
	board, err := watch.Open(boardPath)
	if err != nil {
		return err
	}
	runner, err := task.NewRunner(st, board)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(os.Stdout, greeting); err != nil {
		return err
	}
	orders, replies := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var order task.Order
		if err := orders.Decode(&order); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var r reply
		if err := runner.Run(order); err != nil {
			r.Err = diag.From(err)
		}
		if err := replies.Encode(r); err != nil {
			return err
		}
	}
}
