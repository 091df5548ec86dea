package command

import (
	"fmt"
	"runtime"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/strata/strata/internal/mpi"
)

const (
	// rankZeroFirst is how long other ranks keep an error to themselves, so that one which all meet is logged once.
	rankZeroFirst = 3 * time.Second
	// logDelivery lets the launcher pass the last lines on, which MPICH's drops when the job aborts.
	logDelivery = time.Second
)

// joinWorld makes this process a rank, if it was started as one. Only rank 0 logs its progress.
func (c *console) joinWorld() (err error) {
	if c.world, err = mpi.Join(); c.world == nil {
		return badInput(err)
	}
	if c.threads == 0 {
		runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), c.world.Processors()))
	}
	if c.world.Rank() > 0 {
		c.log.SetLevel(logrus.ErrorLevel)
	}
	return nil
}

// leaveWorld ends the whole job on any error, since the other ranks would wait for this one.
func (c *console) leaveWorld(err error) int {
	if err == nil {
		c.world.Leave()
		return exitDone
	}
	if rank := c.world.Rank(); rank > 0 {
		time.Sleep(rankZeroFirst)
		err = fmt.Errorf("rank %d: %w", rank, err)
	}
	status := c.exitStatus(err)
	time.Sleep(logDelivery)
	c.world.Abort(status)
	return status
}
