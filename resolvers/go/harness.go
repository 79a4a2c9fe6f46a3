// Package harness reads a case's arguments, calls the student's function, and writes what it returns.
// It goes by reflection because the nodes are types of the student's package.
package harness

import (
	"bytes"
	"encoding/hex"
	"io"
	"math"
	"os"
	"reflect"
	"runtime/debug"
	"strconv"
)

var input, output []byte

// Start comes before all else.
func Start() {
	// The first argument is the stack limit in KiB. Go's own limit is above the memory that a case has.
	debug.SetMaxStack(must(strconv.Atoi(os.Args[1])) << 10)
	input = must(io.ReadAll(os.Stdin))
}

// Read gives the next argument.
func Read[T any]() (value T) {
	read(reflect.ValueOf(&value).Elem())
	return value
}

// Add takes a call's result, if it has one.
func Add(results ...any) {
	put("{")
	for _, result := range results {
		put(`"result":`)
		write(reflect.ValueOf(result))
	}
	put("}\n")
}

// Finish does not return.
func Finish() {
	if err := os.WriteFile("result.json", output, 0o644); err != nil {
		panic(err)
	}
	os.Exit(0)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func word() string {
	var line []byte
	line, input, _ = bytes.Cut(input, []byte{'\n'})
	return string(line)
}

func read(into reflect.Value) {
	first := word()
	switch into.Kind() {
	case reflect.Int, reflect.Int64:
		into.SetInt(must(strconv.ParseInt(first, 10, 64)))
	case reflect.Float64:
		into.SetFloat(must(strconv.ParseFloat(first, 64)))
	case reflect.Bool:
		into.SetBool(first == "1")
	case reflect.Uint8:
		into.SetUint(must(strconv.ParseUint(first[1:], 16, 8)))
	case reflect.String:
		into.SetString(string(must(hex.DecodeString(first[1:]))))
	case reflect.Slice:
		count := must(strconv.Atoi(first))
		into.Set(reflect.MakeSlice(into.Type(), count, count))
		for i := range count {
			read(into.Index(i))
		}
	case reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		for range must(strconv.Atoi(first)) {
			key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
			read(key)
			read(value)
			into.SetMapIndex(key, value)
		}
	case reflect.Pointer:
		readNodes(into, must(strconv.Atoi(first)))
	}
}

// A list is read and written as a tree whose nodes have one child.
func links(node reflect.Value) []string {
	if _, isList := node.Type().Elem().FieldByName("Next"); isList {
		return []string{"Next"}
	}
	return []string{"Left", "Right"}
}

func readNodes(root reflect.Value, count int) {
	names := links(root)
	for places := []reflect.Value{root}; count > 0; places, count = places[1:], count-1 {
		if entry := word(); entry != "null" {
			node := reflect.New(root.Type().Elem())
			node.Elem().FieldByName("Val").SetInt(must(strconv.ParseInt(entry, 10, 64)))
			places[0].Set(node)
			for _, name := range names {
				places = append(places, node.Elem().FieldByName(name))
			}
		}
	}
}

func put(text string) {
	output = append(output, text...)
}

// end closes an array or object whose every item was followed by a comma.
func end(bracket byte) {
	output = append(bytes.TrimSuffix(output, []byte{','}), bracket)
}

func write(value reflect.Value) {
	switch value.Kind() {
	case reflect.Int, reflect.Int64:
		output = strconv.AppendInt(output, value.Int(), 10)
	case reflect.Float64:
		writeFloat(value.Float())
	case reflect.Bool:
		output = strconv.AppendBool(output, value.Bool())
	case reflect.Uint8:
		writeString(string([]byte{byte(value.Uint())}))
	case reflect.String:
		writeString(value.String())
	case reflect.Slice:
		put("[")
		for i := range value.Len() {
			write(value.Index(i))
			put(",")
		}
		end(']')
	case reflect.Map:
		put("{")
		for entry := value.MapRange(); entry.Next(); {
			write(entry.Key())
			put(":")
			write(entry.Value())
			put(",")
		}
		end('}')
	case reflect.Pointer:
		writeNodes(value)
	}
}

func writeFloat(number float64) {
	switch {
	case math.IsInf(number, 1):
		put("Infinity")
	case math.IsInf(number, -1):
		put("-Infinity")
	default:
		output = strconv.AppendFloat(output, number, 'g', -1, 64)
	}
}

func writeString(text string) {
	put(`"`)
	for _, each := range []byte(text) {
		if each < ' ' || each == '"' || each == '\\' {
			put(`\u00` + hex.EncodeToString([]byte{each}))
		} else {
			output = append(output, each)
		}
	}
	put(`"`)
}

// refuseCycle uses Brent's method on each path from the root: a cycle comes back to a marked node before the next is marked.
func refuseCycle(root reflect.Value) {
	type visit struct {
		node   reflect.Value
		depth  int
		marked uintptr
	}
	names := links(root)
	for pending := []visit{{root, 1, 0}}; len(pending) > 0; {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if at.node.IsNil() {
			continue
		}
		if at.node.Pointer() == at.marked {
			output = output[:bytes.LastIndexByte(output, '\n')+1]
			put(`{"mistake":"` + map[string]string{"Next": "list", "Left": "tree"}[names[0]] + "_cycle\"}\n")
			Finish()
		}
		if at.depth&(at.depth-1) == 0 {
			at.marked = at.node.Pointer()
		}
		for _, name := range names {
			pending = append(pending, visit{at.node.Elem().FieldByName(name), at.depth + 1, at.marked})
		}
	}
}

func writeNodes(root reflect.Value) {
	refuseCycle(root)
	put("[")
	names, shown := links(root), len(output)
	for nodes := []reflect.Value{root}; len(nodes) > 0; nodes = nodes[1:] {
		if nodes[0].IsNil() {
			put("null,")
			continue
		}
		node := nodes[0].Elem()
		output = strconv.AppendInt(output, node.FieldByName("Val").Int(), 10)
		shown = len(output)
		put(",")
		for _, name := range names {
			nodes = append(nodes, node.FieldByName(name))
		}
	}
	output = append(output[:shown], ']')
}
