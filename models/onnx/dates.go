package onnx

import (
	"fmt"
	"math"
)

// days turns a column of dates such as 2006-01-31 15:04:05+01:00 into days since 1970, and a cell without digits into NaN.
// Version 13 of ONNX cannot take strings apart, so this uses ONNX Runtime's own Tokenizer.
func (e *exporter) days(cells Value, t elementType) Value {
	const note = "dates are read by an operator that only ONNX Runtime has"
	if len(e.notes) == 0 || e.notes[len(e.notes)-1] != note {
		e.notes = append(e.notes, note)
	}
	// A first row with every part keeps the tokens' shape from depending on the cells.
	cells = e.OpWith("Concat", Attributes{"axis": 0}, e.tensor("whole_date", stringType, []int{1, 1}, []string{"0-0-0 0:0:0+00:00"}), cells)
	token := func(pattern string) func(k int) Value {
		tokens := e.OpWith("Tokenizer", Attributes{"tokenexp": pattern, "mark": 0, "mincharnum": 1, "pad_value": "0"}, cells)
		tokens = e.Op("Slice", tokens, e.Integers(1), e.Integers(math.MaxInt32), e.Integers(0))
		return func(k int) Value {
			return e.OpWith("Gather", Attributes{"axis": 2}, tokens, constant(e.Graph, int64Type, []int64{int64(k)}))
		}
	}
	digits := token(`\d+`)
	part := func(k int) Value { return e.cast(digits(k), stringType, float32Type) }
	times := func(x Value, factor float32) Value { return e.Op("Mul", x, e.Constant(factor)) }
	plus := func(x Value, amount float32) Value { return e.Op("Add", x, e.Constant(amount)) }
	over := func(x Value, divisor float32) Value { return e.Op("Floor", e.Op("Div", x, e.Constant(divisor))) }

	// In a year that starts in March, the leap day comes last.
	early := e.cast(e.Op("Less", part(1), e.Constant(3)), boolType, float32Type)
	year, month := e.Op("Sub", part(0), early), plus(e.Op("Add", part(1), times(early, 12)), -3)
	const daysTo1970 = 719469
	days := plus(e.Op("Sum", times(year, 365), over(year, 4), times(over(year, 100), -1), over(year, 400), over(plus(times(month, 153), 2), 5), part(2)), -daysTo1970)
	days = e.Op("Where", e.Op("Equal", part(1), e.Constant(0)), e.Constant(float32(math.NaN())), days)

	zones := map[string]float32{}
	for minutes := 15; minutes <= 14*60; minutes += 15 {
		zones[fmt.Sprintf("+%02d:%02d", minutes/60, minutes%60)], zones[fmt.Sprintf("-%02d:%02d", minutes/60, minutes%60)] = float32(-60*minutes), float32(60*minutes)
	}
	attributes := Attributes{"default_float": 0.0}
	attributes["keys_strings"], attributes["values_floats"] = entries(zones)
	seconds := e.Op("Sum", times(part(3), 3600), times(part(4), 60), part(5), e.OpWith("LabelEncoder", attributes, token(`[-+]\d\d:\d\d`)(0)))
	return e.Op("Add", e.cast(days, float32Type, t), e.Op("Div", e.cast(seconds, float32Type, t), e.columns(t, []float64{24 * 60 * 60})))
}
