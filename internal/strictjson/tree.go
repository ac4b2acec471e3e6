package strictjson

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Past these, exact arithmetic on a number takes seconds or panics.
const (
	maxDigits   = 1000
	maxExponent = 10000
)

// ObjectCost is how many plain values take as much memory as an empty map.
const ObjectCost = 8

// A Tree is decoded JSON, in the form that schemas and conditions take: nil,
// bool, string, json.Number, []Tree or map[string]Tree.
type Tree = any

// Decode builds v's tree, refusing equal keys in any object. It takes one from
// *budget for each value, or ObjectCost, and fails when none is left.
func (v Value) Decode(budget *int) (Tree, error) {
	if v.Raw == "" {
		return nil, nil
	}
	d := decoder{scanner: scanner{data: bytesOf(v.Raw)}, raw: v.Raw, budget: budget}
	tree := d.next()
	return tree, d.err
}

// A decoder builds a tree from text that is known to be valid. Unlike
// encoding/json, it keeps to a budget, and its strings share the text's memory.
type decoder struct {
	scanner
	raw    string
	offset int
	budget *int
}

// skip moves to the next token that is not a separator, and returns its first byte.
func (d *decoder) skip() byte {
	for {
		c := d.peek(d.offset)
		if !isSpace(c) && c != ',' && c != ':' {
			return c
		}
		d.offset++
	}
}

// scalar passes a string, a number or a word, and returns it as written.
func (d *decoder) scalar() string {
	start := d.offset
	d.offset = d.value(start, 0, noNode)
	return d.raw[start:d.offset]
}

func (d *decoder) next() Tree {
	c := d.skip()
	if c == '{' {
		*d.budget -= ObjectCost
	} else {
		*d.budget--
	}
	if *d.budget < 0 {
		d.err = fmt.Errorf("%w: it holds too many values", ErrTooLarge)
		return nil
	}
	switch c {
	case '{':
		return d.object()
	case '[':
		return d.array()
	case '"':
		return unquote(d.scalar())
	case 't', 'f':
		return d.scalar() == "true"
	case 'n':
		d.scalar()
		return nil
	default:
		number := d.scalar()
		d.err = checkNumber(number)
		return json.Number(number)
	}
}

func (d *decoder) array() []Tree {
	array := []Tree{}
	d.offset++
	for d.err == nil && d.skip() != ']' {
		array = append(array, d.next())
	}
	d.offset++
	return array
}

func (d *decoder) object() map[string]Tree {
	object := map[string]Tree{}
	d.offset++
	for d.err == nil && d.skip() != '}' {
		key := unquote(d.scalar())
		if _, repeated := object[key]; repeated {
			d.err = ambiguousKey(key, key)
			break
		}
		object[key] = d.next()
	}
	d.offset++
	return object
}

func checkNumber(number string) error {
	mantissa := number
	if at := strings.IndexAny(number, "eE"); at >= 0 {
		mantissa = number[:at]
		exponent, err := strconv.Atoi(number[at+1:])
		if err != nil || exponent > maxExponent || exponent < -maxExponent {
			return fmt.Errorf("%w: a number has an exponent past %d", ErrTooLarge, maxExponent)
		}
	}
	digits := len(strings.TrimPrefix(mantissa, "-")) - strings.Count(mantissa, ".")
	if digits > maxDigits {
		return fmt.Errorf("%w: a number has over %d digits", ErrTooLarge, maxDigits)
	}
	return nil
}
