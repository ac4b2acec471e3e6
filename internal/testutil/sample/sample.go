// Package sample fills structs at random, so that a test of a hand-written
// encoder covers the fields that are added later too.
package sample

import (
	"math/rand/v2"
	"reflect"
)

var texts = []string{"a", "plain text, over 8 bytes", `"`, "longer than a word\\", "é\n", "\xff", "<\u2028>", "mcp:https://me:hush@a.test/?key"}

// Of returns a T in which about one field in every is set.
func Of[T any](r *rand.Rand, every int) (value T) {
	fill(r, reflect.ValueOf(&value).Elem(), every)
	return value
}

func fill(r *rand.Rand, value reflect.Value, every int) {
	switch kind := value.Kind(); {
	case !value.CanSet():
	case kind == reflect.Struct:
		for i := range value.NumField() {
			fill(r, value.Field(i), every)
		}
	case r.IntN(every) > 0:
	case kind == reflect.String:
		value.SetString(texts[r.IntN(len(texts))])
	case kind == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(1 + r.Int64N(100))
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(r, value.Elem(), 2)
	case kind == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), r.IntN(3), 2))
		for i := range value.Len() {
			fill(r, value.Index(i), 2)
		}
	case kind == reflect.Map:
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(reflect.Zero(value.Type().Key()), reflect.Zero(value.Type().Elem()))
	}
}
