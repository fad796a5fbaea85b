package sign

import (
	"encoding/asn1"

	"github.com/digitorus/timestamp"
)

// ParseStamp reads an RFC 3161 response that holds a stamp. The standard has one
// come with the status grantedWithMods too, which the library takes for a refusal.
func ParseStamp(response []byte) (*timestamp.Timestamp, error) {
	var parts struct {
		Status struct{ Status timestamp.Status }
		Token  asn1.RawValue
	}
	rest, err := asn1.Unmarshal(response, &parts)
	if err == nil && len(rest) == 0 && parts.Status.Status == timestamp.GrantedWithMods {
		return timestamp.Parse(parts.Token.FullBytes)
	}
	return timestamp.ParseResponse(response)
}
