package onnx

import (
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Old enough for any runtime, and new enough for all that we need.
const irVersion, operatorSet = 7, 13

// otherDomains has the operators for strings, which only an export of columns uses.
var otherDomains = map[string]struct {
	name    string
	version int
}{"LabelEncoder": {"ai.onnx.ml", 2}, "Tokenizer": {"com.microsoft", 1}}

// domain is the module's path as a reverse DNS name. Every model must have one.
const domain = "com.github.strata.strata"

// The field numbers of onnx.proto, each named after its message.
const (
	modelIRVersion, modelProducer, modelDomain                      = 1, 2, 4
	modelGraph, modelOperatorSet, modelMetadata                     = 7, 8, 14
	operatorSetDomain, operatorSetVersion                           = 1, 2
	entryKey, entryValue                                            = 1, 2
	graphNode, graphName, graphInitializer, graphInput, graphOutput = 1, 2, 5, 11, 12
	nodeInput, nodeOutput, nodeName, nodeOperator, nodeAttribute    = 1, 2, 3, 4, 5
	attributeName, attributeType                                    = 1, 20
	attributeFloat, attributeInt, attributeString, attributeInts    = 2, 3, 4, 8
	attributeFloats, attributeStrings, tensorStrings, nodeDomain    = 7, 9, 6, 7
	tensorDims, tensorType, tensorName, tensorRawData               = 1, 2, 8, 9
	valueName, valueType                                            = 1, 2
	typeTensor, typeTensorElement, typeTensorShape                  = 1, 1, 2
	shapeDim, dimValue, dimParam                                    = 1, 1, 2
)

// The values of AttributeProto.AttributeType.
const floatKind, intKind, stringKind, floatsKind, intsKind, stringsKind = 1, 2, 3, 6, 7, 8

// elementType is TensorProto.DataType.
type elementType int

const (
	float32Type elementType = 1
	int64Type   elementType = 7
	stringType  elementType = 8
	boolType    elementType = 9
	float64Type elementType = 11
)

// message is a run of encoded fields.
type message []byte

func (m message) number(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) text(field protowire.Number, value string) message {
	return m.nested(field, message(strings.ToValidUTF8(value, "\uFFFD")))
}

func (m message) nested(field protowire.Number, value message) message {
	return append(m.open(field, len(value)), value...)
}

// open starts a field whose content follows, so that weights need not be copied into it.
func (m message) open(field protowire.Number, length int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.BytesType), uint64(length))
}

// encodeTensor returns a graph's initializer in two pieces.
func encodeTensor(name Value, t elementType, shape []int, values any) (start, data []byte, err error) {
	var m message
	for _, size := range shape {
		m = m.number(tensorDims, size)
	}
	m = m.number(tensorType, int(t)).text(tensorName, string(name))
	if texts, ok := values.([]string); ok {
		for _, text := range texts {
			m = m.text(tensorStrings, text)
		}
	} else {
		data, err = binary.Append(nil, binary.LittleEndian, values)
		m = m.open(tensorRawData, len(data))
	}
	return append(message{}.open(graphInitializer, len(m)+len(data)), m...), data, err
}

func encodeAttribute(name string, value any) (message, error) {
	m := message{}.text(attributeName, name)
	switch value := value.(type) {
	case int:
		return m.number(attributeInt, value).number(attributeType, intKind), nil
	case float64:
		m = protowire.AppendFixed32(protowire.AppendTag(m, attributeFloat, protowire.Fixed32Type), math.Float32bits(float32(value)))
		return m.number(attributeType, floatKind), nil
	case string:
		return m.text(attributeString, value).number(attributeType, stringKind), nil
	case []int:
		for _, n := range value {
			m = m.number(attributeInts, n)
		}
		return m.number(attributeType, intsKind), nil
	case []float32:
		for _, x := range value {
			m = protowire.AppendFixed32(protowire.AppendTag(m, attributeFloats, protowire.Fixed32Type), math.Float32bits(x))
		}
		return m.number(attributeType, floatsKind), nil
	case []string:
		for _, text := range value {
			m = m.text(attributeStrings, text)
		}
		return m.number(attributeType, stringsKind), nil
	}
	return nil, fmt.Errorf("the attribute %q is a %T; expected an int, a float64, a string or a []int", name, value)
}

func encodeNode(operator string, attributes []message, inputs []Value, result Value) message {
	var m message
	for _, input := range inputs {
		m = m.text(nodeInput, string(input))
	}
	if operator == "TopK" { // whose result for us is its second, the indices
		m = m.text(nodeOutput, string(result)+"_values")
	}
	m = m.text(nodeOutput, string(result)).text(nodeName, string(result)).text(nodeOperator, operator)
	if d, ok := otherDomains[operator]; ok {
		m = m.text(nodeDomain, d.name)
	}
	for _, attribute := range attributes {
		m = m.nested(nodeAttribute, attribute)
	}
	return message{}.nested(graphNode, m)
}

// encodePort declares an input or an output with any number of rows.
func encodePort(field protowire.Number, name Value, t elementType, width int) message {
	shape := message{}.nested(shapeDim, message{}.text(dimParam, "batch")).nested(shapeDim, message{}.number(dimValue, width))
	tensor := message{}.number(typeTensorElement, int(t)).nested(typeTensorShape, shape)
	return message{}.nested(field, message{}.text(valueName, string(name)).nested(valueType, message{}.nested(typeTensor, tensor)))
}

func (g *Graph) write(w io.Writer, name string, metadata map[string]string) error {
	pieces := slices.Concat([][]byte{g.nodes, message{}.text(graphName, name)}, g.tensors, [][]byte{g.ports})
	var length int64
	for _, piece := range pieces {
		length += int64(len(piece))
	}
	start := message{}.number(modelIRVersion, irVersion).text(modelProducer, "strata").text(modelDomain, domain)
	end := message{}.nested(modelOperatorSet, message{}.text(operatorSetDomain, "").number(operatorSetVersion, operatorSet))
	for _, name := range slices.Sorted(maps.Keys(g.domains)) {
		end = end.nested(modelOperatorSet, message{}.text(operatorSetDomain, name).number(operatorSetVersion, g.domains[name]))
	}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		end = end.nested(modelMetadata, message{}.text(entryKey, key).text(entryValue, metadata[key]))
	}
	if total := int64(len(start)+len(end)) + length; total > math.MaxInt32-binary.MaxVarintLen64 {
		return fmt.Errorf("the export takes %d bytes, but an ONNX file holds at most 2 GB; export the encoder and the decoder apart, or read the model file", total)
	}
	for _, piece := range slices.Concat([][]byte{start.open(modelGraph, int(length))}, pieces, [][]byte{end}) {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
