package layers

import "reflect"

// traits is what algorithms may take for granted of a unit type.
type traits struct {
	of      Units // the type that they hold for
	binary  bool  // each unit is a bit, independent of the others
	normal  bool  // each state is normal, with the mean a and variance 1
	numbers bool  // as an output, the mean is a prediction of any real numbers
	classes bool  // as an output, the largest mean is a prediction of a class
}

func (u Binary) traits() traits          { return traits{of: u, binary: true} }
func (u Gaussian) traits() traits        { return traits{of: u, normal: true, numbers: true} }
func (u Linear) traits() traits          { return traits{of: u, normal: true, numbers: true} }
func (u LearnedGaussian) traits() traits { return traits{of: u, normal: true} }
func (u Categorical) traits() traits     { return traits{of: u, classes: true} }

// traitsOf gives none to a type that only embeds one with traits, since it may have another distribution.
func traitsOf(u Units) traits {
	if known, ok := u.(interface{ traits() traits }); ok && reflect.TypeOf(known.traits().of) == reflect.TypeOf(u) {
		return known.traits()
	}
	return traits{}
}

// IsBinary reports whether all units are independent bits, whose states can be flipped and enumerated.
func IsBinary(u Units) bool { return traitsOf(u).binary }

// NormalUnits lists those of size units whose state is normal, with their total input as its mean and variance 1.
func NormalUnits(u Units, size int) (units []int) {
	for s := range spans(partsOf(u, size)) {
		for j := 0; traitsOf(s.Units).normal && j < s.Size; j++ {
			units = append(units, s.first+j)
		}
	}
	return units
}

// Criteria returns the usual cost of a prediction by such units, and the metric that is watched beside it.
func Criteria(u Units) (cost, metric Criterion) {
	switch t := traitsOf(u); {
	case t.classes:
		return CrossEntropy(), ErrorRate()
	case t.numbers:
		return SquaredError(), SquaredError()
	}
	return CrossEntropy(), SquaredError()
}
