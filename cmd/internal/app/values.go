package app

import (
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// setter stores a flag's value where it belongs.
type setter func(text string) error

var errEmpty = errors.New("the value is empty; is a shell variable unset?")

func setText(v *string) setter {
	return func(text string) error {
		*v = text
		if text == "" {
			return errEmpty
		}
		return nil
	}
}

// setParsed stores what parse makes of the text. wanted says what to give if it fails.
func setParsed[T any](v *T, parse func(string) (T, error), wanted string) setter {
	return func(text string) (err error) {
		*v, err = parse(text)
		if err != nil {
			return errors.New("give " + wanted)
		}
		return nil
	}
}

func setSwitch(v *bool) setter    { return setParsed(v, strconv.ParseBool, "true or false, or no value") }
func setWhole(v *int) setter      { return setParsed(v, strconv.Atoi, "a whole number") }
func setNumber(v *float64) setter { return setParsed(v, parseNumber, "a number") }

func parseNumber(text string) (float64, error) { return strconv.ParseFloat(text, 64) }
func parseSeed(text string) (uint64, error)    { return strconv.ParseUint(text, 10, 64) }
func verbatim(text string) (string, error)     { return text, nil }

// splitList reads a line of CSV, so that an item with a comma can be quoted.
func splitList(text string) ([]string, error) {
	if text == "" {
		return nil, errEmpty
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace = true
	reader.LazyQuotes = true
	reader.FieldsPerRecord = -1
	lines, err := reader.ReadAll()
	return slices.Concat(lines...), err
}

func appendText(v *[]string) setter {
	return func(text string) error {
		if text == "" {
			return errEmpty
		}
		*v = append(*v, text)
		return nil
	}
}

func appendNames(v *[]string) setter {
	return func(text string) error {
		names, err := splitList(text)
		*v = append(*v, names...)
		return err
	}
}

// addPairs reads a list of NAME=VALUE. placeholder is what an error calls the value.
func addPairs[T comparable](v *map[string]T, placeholder string, parse func(string) (T, error)) setter {
	return func(text string) error {
		pairs, err := splitList(text)
		for _, pair := range pairs {
			at := strings.LastIndex(pair, "=")
			value, err := parse(pair[at+1:])
			if at < 0 || err != nil {
				return fmt.Errorf("give NAME=%s, with commas between several", placeholder)
			}
			if *v == nil {
				*v = map[string]T{}
			}
			name := pair[:at]
			if earlier, repeated := (*v)[name]; repeated && earlier != value {
				return fmt.Errorf("%q would be both %v and %v; give it once", name, earlier, value)
			}
			(*v)[name] = value
		}
		return err
	}
}
