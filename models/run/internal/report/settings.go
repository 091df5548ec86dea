package report

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// settings holds a run's spec by dotted key.
type settings map[string]string

func (s settings) get(key string) string {
	if value, ok := s[key]; ok {
		return value
	}
	return absent
}

// layerKey parts a key such as network.layers.0.pretrain.rate after the layer's number.
var layerKey = regexp.MustCompile(`^(network\.layers\.\d+\.)(.+)$`)

// layers returns the start of each layer's keys.
func (s settings) layers() (prefixes []string) {
	for key := range s {
		if parts := layerKey.FindStringSubmatch(key); parts != nil && !slices.Contains(prefixes, parts[1]) {
			prefixes = append(prefixes, parts[1])
		}
	}
	return prefixes
}

func keysOf(all []settings) []string {
	union := settings{}
	for _, s := range all {
		maps.Copy(union, s)
	}
	return slices.Sorted(maps.Keys(union))
}

// mergeLayers gives a layer's key once, wherever each run has one value for all
// its layers. Sizes stay apart, since they tell the depth.
func mergeLayers(all []settings) {
	for _, key := range keysOf(all) {
		parts := layerKey.FindStringSubmatch(key)
		if parts == nil || parts[2] == "size" {
			continue
		}
		name, merged := parts[2], parts[2]
		if !strings.HasPrefix(name, "pretrain.") {
			merged = "network.layers.*." + name
		}
		if slices.ContainsFunc(all, func(s settings) bool { return s.layersDisagree(name, merged) }) {
			continue
		}
		for _, s := range all {
			for _, layer := range s.layers() {
				if value, ok := s[layer+name]; ok {
					s[merged] = value
					delete(s, layer+name)
				}
			}
		}
	}
}

func (s settings) layersDisagree(name, merged string) bool {
	values := map[string]bool{}
	if value, ok := s[merged]; ok {
		values[value] = true
	}
	for _, layer := range s.layers() {
		values[s.get(layer+name)] = true
	}
	return len(values) > 1
}

// differences lists the keys, but for the seed, in which the runs differ. A key
// that some lack only for want of its method or its layer makes no difference.
func differences(all []settings) (keys []string) {
	for _, key := range keysOf(all) {
		having := slices.DeleteFunc(slices.Clone(all), func(s settings) bool { _, ok := s[key]; return !ok })
		if key != "seed" && slices.ContainsFunc(all, func(s settings) bool { return s.get(key) != having[0][key] && !s.cannotHave(key, having) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

func (s settings) cannotHave(key string, having []settings) bool {
	if _, ok := s[key]; ok {
		return false
	}
	methods := []string{key[:strings.LastIndex(key, ".")+1] + "method"}
	if parts := layerKey.FindStringSubmatch(key); parts != nil {
		if !slices.Contains(s.layers(), parts[1]) {
			return parts[2] != "size"
		} else if strings.HasPrefix(parts[2], "pretrain.") {
			methods = append(methods, "pretrain.method") // where mergeLayers may have moved it
		}
	}
	return slices.ContainsFunc(methods, func(method string) bool {
		return method != key && !slices.ContainsFunc(having, func(other settings) bool { return other.get(method) == s.get(method) })
	})
}
