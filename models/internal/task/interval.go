package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/strata/strata/dataset/prep"
	"github.com/strata/strata/models"
)

// HeldOutErrors is where a model's metadata holds each target's held-out errors, in order.
const HeldOutErrors = "held_out_errors"

// Reaches returns, for the lower and then the upper bound, each target's distance from the
// prediction in spreads, such that the given share of new rows lies between the bounds.
func Reaches(m *models.Model, share float64) (reaches [2][]float32, _ error) {
	var byTarget [][]float32
	switch p := m.Preprocessing; {
	case !(share > 0 && share < 1):
		return reaches, fmt.Errorf("the interval is to cover %g of the rows; expected a share between 0 and 1, such as 0.9", share)
	case Of(m).Predicts != prep.Numbers || p == nil:
		return reaches, errors.New("only a regressor has intervals; a classifier's probabilities say how sure it is")
	case json.Unmarshal([]byte(m.Metadata[HeldOutErrors]), &byTarget) != nil || len(byTarget) != p.TargetWidth():
		return reaches, errors.New("the model has no record of its errors on held-out rows; train it again with data.validation, and without finetune.refit")
	}
	for _, sorted := range byTarget {
		// Of n held-out errors and a new one, each is as likely to have any rank.
		outside := int(math.Floor(float64(len(sorted)+1)*(1-share)/2 + 1e-9))
		if outside < 1 {
			return reaches, fmt.Errorf("%d held-out errors allow intervals up to %.3g, but not %g", len(sorted), max(1-2/float64(len(sorted)+1), 0), share)
		}
		reaches[0], reaches[1] = append(reaches[0], min(sorted[outside-1], 0)), append(reaches[1], max(sorted[len(sorted)-outside], 0))
	}
	return reaches, nil
}
