package prep

import "testing"

func TestAnySpaceInALabelIsASpace(t *testing.T) {
	for label, same := range map[string]bool{"New\u00a0York": true, "New  York": true, "NewYork": false} {
		if got := labelKey(label) == labelKey("New York"); got != same {
			t.Errorf("%q is New York: %t", label, got)
		}
	}
}
