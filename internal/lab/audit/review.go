package audit

import (
	"cmp"
	"fmt"

	"github.com/a2apark/a2apark/internal/lab/study"
	"github.com/a2apark/a2apark/studies"
)

// A Review is what a report shows of a completed trial beside its frozen measures. No check depends on it.
type Review struct {
	Charts     []study.Chart
	Statements []study.Statement
	Prices     []study.Series
	// Later are the measures of Options.Later.
	Later study.Values
	// ChartError and LaterError say why some of that is missing.
	ChartError, LaterError string
}

// loadAnalyses finds what reviews the run's trials: the study itself or, for a
// built-in one of engine 1, the program's file for it; and then the reader's own.
func (a *auditor) loadAnalyses() (err error) {
	if a.study == nil || !a.options.Transcripts {
		return nil
	}
	a.review = &a.study.Analysis
	if source, ok := studies.Review(a.study.ID); ok && a.Result.Study.BuiltIn {
		if a.review, _, err = study.LinkAnalysis("review.star", source, nil); err != nil {
			return err
		}
	}
	a.Primary = a.review.Primary
	if a.options.Later != "" {
		if a.later, _, err = study.LinkAnalysis(a.options.LaterName, []byte(a.options.Later), nil); err != nil {
			return fmt.Errorf("the later measures: %w", err)
		}
		a.LaterMeasures = a.later.Measures
	}
	return nil
}

func (a *attempt) reviewTrial() (r Review) {
	var chartErr, statementErr, priceErr error
	r.Charts, chartErr = a.course.Charts()
	r.Statements, statementErr = a.review.StatementsOn(a.course)
	r.Prices, priceErr = a.review.PricesOn(a.course)
	if err := cmp.Or(chartErr, statementErr, priceErr); err != nil {
		r.ChartError = err.Error()
	}
	if a.later != nil {
		var err error
		if r.Later, err = a.later.MeasureOn(a.course); err != nil {
			r.LaterError = err.Error()
		}
	}
	return r
}
