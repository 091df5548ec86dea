package parquet

import (
	"encoding/hex"
	"math/big"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/strata/strata/dataset/internal/format/array"
	"github.com/strata/strata/dataset/internal/format/cells"
	"github.com/strata/strata/dataset/internal/number"
)

const (
	secondsInDay = 24 * 60 * 60
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch     = 2440588
	maxDecimalScale = 100

	timeLayout      = "15:04:05.999999999"
	timestampLayout = time.DateOnly + " " + timeLayout
)

// adder appends a value that is not null to a column.
type adder func(*cells.Column, parquet.Value)

// adderFor returns nil for a type that means nothing in a table.
func adderFor(t parquet.Type, logical meta.LogicalTypeValue) adder {
	// The library translates the annotations of old writers, but drops float16.
	if l := t.LogicalType(); l != nil {
		logical = l.Value
	}
	switch l := logical.(type) {
	case *meta.DateType:
		return asTime(time.DateOnly, func(days int64) time.Time { return time.Unix(days*secondsInDay, 0) })
	case *meta.TimestampType:
		return asTime(timestampLayout, sinceEpoch(l.Unit))
	case *meta.TimeType:
		return asTime(timeLayout, sinceEpoch(l.Unit))
	case *meta.DecimalType:
		return asDecimal(int64(l.Scale))
	case *meta.Float16Type:
		return func(c *cells.Column, v parquet.Value) {
			c.AddNumber(array.Element{Kind: 'f', Size: 2}.Value(v.ByteArray()))
		}
	case *meta.UUIDType:
		return func(c *cells.Column, v parquet.Value) { c.AddText(hex.EncodeToString(v.ByteArray())) }
	case *meta.IntType:
		if !l.IsSigned && t.Kind() == parquet.Int32 {
			return func(c *cells.Column, v parquet.Value) { cells.AddWhole(c, uint64(v.Uint32())) }
		} else if !l.IsSigned {
			return func(c *cells.Column, v parquet.Value) { cells.AddWhole(c, v.Uint64()) }
		}
	case *meta.BsonType, *meta.GeometryType, *meta.GeographyType:
		return nil
	case *meta.NullType:
		return func(c *cells.Column, _ parquet.Value) { c.AddMissing() }
	}
	return plainAdder(t.Kind())
}

func plainAdder(kind parquet.Kind) adder {
	switch kind {
	case parquet.Boolean:
		return func(c *cells.Column, v parquet.Value) { c.AddBool(v.Boolean()) }
	case parquet.Int32, parquet.Int64:
		return func(c *cells.Column, v parquet.Value) { cells.AddWhole(c, integer(v)) }
	case parquet.Float:
		return func(c *cells.Column, v parquet.Value) { c.AddNumber(number.Widen(v.Float())) }
	case parquet.Double:
		return func(c *cells.Column, v parquet.Value) { c.AddNumber(v.Double()) }
	case parquet.Int96: // Spark's timestamp: nanoseconds and a Julian day
		return func(c *cells.Column, v parquet.Value) {
			stamp := v.Int96()
			c.AddText(time.Unix((int64(stamp[2])-julianEpoch)*secondsInDay, stamp.Int64()).UTC().Format(timestampLayout))
		}
	case parquet.ByteArray:
		return func(c *cells.Column, v parquet.Value) {
			c.AddText(string(v.ByteArray()))
		}
	}
	return nil
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func sinceEpoch(unit meta.TimeUnit) func(int64) time.Time {
	switch unit.Value.(type) {
	case *meta.MilliSeconds:
		return time.UnixMilli
	case *meta.MicroSeconds:
		return time.UnixMicro
	}
	return func(nanoseconds int64) time.Time { return time.Unix(0, nanoseconds) }
}

func asTime(layout string, convert func(int64) time.Time) adder {
	return func(c *cells.Column, v parquet.Value) { c.AddText(convert(integer(v)).UTC().Format(layout)) }
}

// asDecimal divides a whole number, which may be bytes in two's complement, by 10^scale.
func asDecimal(scale int64) adder {
	if scale < 0 || scale > maxDecimalScale {
		return nil
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(scale), nil)
	return func(c *cells.Column, v parquet.Value) {
		whole := big.NewInt(integer(v))
		if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray {
			b := v.ByteArray()
			if whole.SetBytes(b); len(b) > 0 && b[0] >= 0x80 {
				whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
			}
		}
		text := new(big.Rat).SetFrac(whole, divisor).FloatString(int(scale))
		if scale > 0 {
			text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
		}
		c.AddText(text)
	}
}
