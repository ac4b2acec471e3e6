package rules

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// linearDistinct replaces CEL's distinct(), which compares each pair of entries.
func linearDistinct() cel.EnvOption {
	list := cel.ListType(cel.TypeParamType("T"))
	return cel.Function("distinct", cel.MemberOverload("list_distinct", []*cel.Type{list}, list, cel.UnaryBinding(distinct)))
}

func distinct(list ref.Val) ref.Val {
	var kept []ref.Val
	seen := map[string]bool{}
	for _, entry := range membersOf(list) {
		key := string(appendKey(nil, entry))
		if !seen[key] {
			seen[key] = true
			kept = append(kept, entry)
		}
	}
	return types.NewRefValList(types.DefaultTypeAdapter, kept)
}

// membersOf returns a list's entries, or a map's keys.
func membersOf(value ref.Val) []ref.Val {
	iterable, ok := value.(traits.Iterable)
	if !ok {
		return nil
	}
	members := make([]ref.Val, 0, cost.ActualSize(value))
	iterator := iterable.Iterator()
	for iterator.HasNext() == types.True {
		members = append(members, iterator.Next())
	}
	return members
}

// appendKey gives equal values, such as 1 and 1.0, the same bytes.
func appendKey(to []byte, value ref.Val) []byte {
	switch value := value.(type) {
	case types.String:
		to = append(to, '"')
		to = strconv.AppendInt(to, int64(len(value)), 10)
		to = append(to, ':')
		return append(to, value...)
	case types.Int, types.Uint:
		return fmt.Appendf(to, "#%d,", value)
	case types.Double:
		number := float64(value)
		if number == math.Trunc(number) && math.Abs(number) <= math.MaxUint64 {
			return fmt.Appendf(to, "#%.0f,", number+0) // the sum turns -0 into 0
		}
	case types.Timestamp:
		return fmt.Appendf(to, "@%d.%d,", value.Unix(), value.Nanosecond())
	case *types.Optional:
		if value.HasValue() {
			return appendKey(append(to, '?'), value.GetValue())
		}
	case traits.Lister:
		to = append(to, '[')
		for _, entry := range membersOf(value) {
			to = appendKey(to, entry)
		}
		return append(to, ']')
	case traits.Mapper:
		return appendMembers(to, value)
	}
	return fmt.Appendf(to, "(%s %v)", value.Type().TypeName(), value.Value())
}

func appendMembers(to []byte, members traits.Mapper) []byte {
	byKey := map[string]ref.Val{}
	for _, key := range membersOf(members) {
		byKey[string(appendKey(nil, key))] = members.Get(key)
	}
	to = append(to, '{')
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		to = appendKey(append(to, key...), byKey[key])
	}
	return append(to, '}')
}
