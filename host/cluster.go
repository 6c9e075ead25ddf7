package host

import (
	"context"

	"github.com/mrhost/mrhost/internal/diag"
)

func (c *coordinator) newCluster(context.Context) (executor, error) {
	return nil, diag.New("--on %s is not supported yet in this version of mrhost", c.On).Fix("Remove it.")
}
