//go:build unix

package promises

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

type object = map[string]any

func parseJSON(text string) (value object) {
	check(json.Unmarshal([]byte(text), &value))
	return value
}

var (
	schema = sync.OnceValue(func() string { return must(trainGraph(home, "schema")) })
	// specKeys holds every dotted key, and key=value for each of a key's choices.
	specKeys = sync.OnceValue(func() map[string]bool { return keysOfSchema(schema()) })
)

func keysOfSchema(text string) map[string]bool {
	keys := map[string]bool{}
	var visit func(path string, node any)
	visit = func(path string, node any) {
		block, isBlock := node.(object)
		if !isBlock {
			return
		}
		keys[generalKey(path)] = true
		properties, _ := block["properties"].(object)
		for name, inner := range properties {
			visit(strings.TrimPrefix(path+"."+name, "."), inner)
		}
		if items, _ := block["items"].(object); items["properties"] != nil {
			visit(path+".0", items)
		}
		if entries, _ := block["additionalProperties"].(object); entries["properties"] != nil {
			visit(path+".name", entries)
		}
		forms, _ := block["anyOf"].([]any)
		for _, form := range forms {
			visit(path, form)
		}
		choices, _ := block["enum"].([]any)
		for _, choice := range choices {
			keys[fmt.Sprint(generalKey(path), "=", choice)] = true
		}
	}
	visit("", parseJSON(text))
	delete(keys, "")
	return keys
}

var (
	layerPattern  = regexp.MustCompile(`^network\.layers\.\w+`)
	columnPattern = regexp.MustCompile(`^data\.columns\.[^.]+`)
)

// generalKey drops a layer's number and a column's name, and takes a layer's pretrain block for the top one.
func generalKey(key string) string {
	key = columnPattern.ReplaceAllString(layerPattern.ReplaceAllString(key, "network.layers.N"), "data.columns.NAME")
	return strings.Replace(key, "network.layers.N.pretrain.", "pretrain.", 1)
}
