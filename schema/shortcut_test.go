package schema

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestShortcutsAgreeWithTheValidator(t *testing.T) {
	tags := []string{"alphanum", "oneof=a bc  2", "oneof='a bc' 2", "oneof=a0x2Cb", "oneof=a\u00a0bc", "min=9|max=1"}
	for name := range bounds {
		for _, limit := range []string{"0", "2", "-2", "010", "+2", "2.5", "16777217"} {
			tags = append(tags, name+"="+limit)
		}
	}
	values := []any{
		"", "a", "bc", "a bc", "2", "茶杯", "é", "A9z", "a\n", "@", "[", "`", "{", "\x10", "a0x2Cb", "123456789",
		-3, -2, 0, 1, 2, 3, 9, int8(2), uint(0), uint64(1 << 63), 1.999, 2.0, float32(16777216),
		[]int{}, []int{1, 2}, map[int]int{1: 1}, 2 * time.Nanosecond,
	}
	compared := 0
	for _, tag := range tags {
		for _, value := range values {
			broken, err := run(tag, value, reflect.Value{})
			if passes := shortcutFor(tag, reflect.TypeOf(value)); passes != nil && err == nil {
				assert.Equal(t, broken == nil, passes(reflect.ValueOf(value)), "%s on %#v", tag, value)
				compared++
			}
		}
	}
	assert.Greater(t, compared, 500)
}
