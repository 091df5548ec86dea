package command

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sirupsen/logrus"
	"golang.org/x/net/netutil"

	"github.com/strata/strata/models"
	"github.com/strata/strata/models/serve"
)

const (
	mostConnections = 4096
	watchInterval   = 500 * time.Millisecond
)

var serveCommand = subcommand{
	name: "serve", summary: "Answer HTTP requests with a model, as JSON or CSV",
	example: "train-graph serve -run runs/table-1 -addr 127.0.0.1:8080",
	define: func(f *flag.FlagSet) action {
		from := f.String("run", "", runUsage)
		address := f.String("addr", "127.0.0.1:8080", "listen on this `HOST:PORT`; 127.0.0.1:8080 by default, and port 0 picks a free one")
		tokenFile := f.String("token-file", "", "demand the bearer token that this `FILE` holds")
		var o serve.Options
		f.Int64Var(&o.MaxBytes, "max-bytes", 8<<20, "refuse a body of more than `N` bytes; 8 MiB by default")
		f.IntVar(&o.MaxRows, "max-rows", 10_000, "refuse a request of more than `N` rows; 10000 by default")
		f.DurationVar(&o.Timeout, "timeout", 30*time.Second, "give a request this much `TIME`; 30s by default")
		return func(ctx context.Context, c *console, _ []string) error {
			if o.MaxBytes < 1 || o.MaxRows < 1 || o.Timeout <= 0 {
				return usagef("-max-bytes, -max-rows and -timeout must be above 0")
			}
			if given(f, "token-file") {
				token, err := os.ReadFile(*tokenFile)
				if o.Token = strings.TrimSpace(strings.TrimPrefix(string(token), "\ufeff")); o.Token == "" {
					return usagef("-token-file: %w", cmp.Or(err, errors.New("the file is empty")))
				}
			}
			seen, _ := statModel(*from) // first, so that no replacement goes unseen
			m, err := loadModel(c, *from)
			if err != nil {
				return err
			}
			handler, err := serve.New(m.Model, o)
			if err != nil {
				return badInput(err)
			}
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *address)
			if err != nil {
				return usagef("-addr: %w", err)
			}
			if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() && o.Token == "" {
				c.warn("anyone who reaches this address can use the model; -token-file demands a token")
			}
			errorLog := c.log.WriterLevel(logrus.WarnLevel)
			defer func() { _ = errorLog.Close() }()
			server := &http.Server{
				Handler: handler, ReadTimeout: o.Timeout, WriteTimeout: 2 * o.Timeout, IdleTimeout: 2 * time.Minute,
				MaxHeaderBytes: 32 << 10, ErrorLog: log.New(errorLog, "", 0),
			}
			failed := make(chan error, 1)
			go func() { failed <- server.Serve(netutil.LimitListener(listener, mostConnections)) }()
			c.note("serving " + *from + " on http://" + listener.Addr().String())
			for {
				select {
				case err := <-failed:
					return err
				case <-ctx.Done():
					c.note("finishing the open requests")
					return server.Shutdown(context.WithoutCancel(ctx)) // which their own limits bound
				case <-time.After(watchInterval):
					seen = takeUp(c, handler, *from, seen)
				}
			}
		}
	},
}

func statModel(path string) (os.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return os.Stat(filepath.Join(path, models.FileName))
	}
	return info, err
}

// takeUp serves the model at path if its file is no longer the one that was seen.
// A file that is still being written fails its checksum, and changes again.
func takeUp(c *console, handler *serve.Handler, path string, seen os.FileInfo) os.FileInfo {
	now, err := statModel(path)
	if err != nil || os.SameFile(now, seen) && now.ModTime().Equal(seen.ModTime()) && now.Size() == seen.Size() {
		return seen
	}
	m, err := loadModel(c, path)
	if err == nil {
		err = handler.Replace(m.Model)
	}
	if err != nil {
		c.log.Warnf("the model's file has changed, but the old model stays: %v", err)
	} else {
		c.note("took up the new model in " + path)
	}
	return now
}
