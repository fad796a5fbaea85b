package api

import (
	_ "embed"

	"github.com/a2apark/a2apark/internal/park"
	"github.com/a2apark/a2apark/internal/park/door"
)

type health struct {
	OK                    bool `json:"ok"`
	Rides                 int  `json:"rides"`
	CompletionLedgerReady bool `json:"completionLedgerReady"`
	// The secret is either configured or kept in the data directory, so this always holds.
	ShareLinksSurviveRestart bool `json:"shareLinksSurviveRestart"`
}

type unhealthy struct {
	health
	door.Refusal
}

func (a api) health(r request) (any, error) {
	err := a.park.Check(r.Context())
	state := health{OK: err == nil, Rides: len(a.park.Rides()), CompletionLedgerReady: err == nil, ShareLinksSurviveRestart: true}
	if err != nil {
		return unhealthy{state, door.Refusal{Error: err.Error(), Code: park.CodeUnavailable}}, nil
	}
	return state, nil
}

// live does not ask storage, since a restart would not mend it.
func (api) live(request) (any, error) { return encoded(`{"ok":true}`), nil }

// config keeps the fields of the original's sales and paid plans, which are empty here.
type config struct {
	ExternalAdaptersEnabled        bool   `json:"externalAdaptersEnabled"`
	CheckoutURL                    string `json:"checkoutUrl"`
	SalesEmail                     string `json:"salesEmail"`
	CanonicalOrigin                string `json:"canonicalOrigin"`
	BenchOrigin                    string `json:"benchOrigin"`
	BenchPublicWebsiteAvailable    bool   `json:"benchPublicWebsiteAvailable"`
	BenchAvailable                 bool   `json:"benchAvailable"`
	BenchPrivateWorkflowsAvailable bool   `json:"benchPrivateWorkflowsAvailable"`
	BenchPaidAccessAvailable       bool   `json:"benchPaidAccessAvailable"`
	ShareLinksSurviveRestart       bool   `json:"shareLinksSurviveRestart"`
}

func (a api) config(r request) (any, error) {
	bench := a.site.BenchOrigin != ""
	return config{
		ExternalAdaptersEnabled: a.site.Adapters, CanonicalOrigin: door.Origin(r.Context()), BenchOrigin: a.site.BenchOrigin,
		BenchPublicWebsiteAvailable: bench, BenchAvailable: bench, ShareLinksSurviveRestart: true,
	}, nil
}

func (a api) rides(request) (any, error) { return a.park.Listing(), nil }

//go:embed openapi.json
var description []byte

func (api) openAPI(request) (any, error) { return encoded(description), nil }
