// Package label has what package layers tells an exporter about a user's unit type.
package label

// Role is what a unit type computes from a value.
type Role int

// The roles.
const (
	Mean  Role = iota // of the total input
	State             // of the data
	Gain              // of the data
	Data              // of the state
)

// Units says that a value is what a unit type computes in a role.
type Units struct {
	Units any
	Role  Role
}
