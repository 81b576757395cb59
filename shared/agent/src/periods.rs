//! The dates of "this week" and "last month", which models often work out wrongly.

use chrono::{Datelike, Days, Months, NaiveDate};

/// `first_day_of_week` is Django's: 0 is Sunday.
pub(crate) fn periods(today: NaiveDate, first_day_of_week: u32) -> String {
    let week = today
        - Days::new(
            ((today.weekday().num_days_from_sunday() + 7 - first_day_of_week % 7) % 7).into(),
        );
    let month = today - Days::new(today.day0().into());
    let quarter = month - Months::new(month.month0() % 3);
    let span = |name: &str, first: NaiveDate, next: NaiveDate| {
        format!("{name} [\"{first}\",\"{}\"]", next - Days::new(1))
    };
    [
        format!("yesterday {}", today - Days::new(1)),
        span("this week", week, week + Days::new(7)),
        span("last week", week - Days::new(7), week),
        span("this month", month, month + Months::new(1)),
        span("last month", month - Months::new(1), month),
        span("last quarter", quarter - Months::new(3), quarter),
    ]
    .join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_cross_years_and_follow_the_sites_week() {
        let sunday = NaiveDate::from_ymd_opt(2028, 1, 2).unwrap();
        assert!(periods(sunday, 1).contains(
            r#"this week ["2027-12-27","2028-01-02"], last week ["2027-12-20","2027-12-26"]"#
        ));
        assert!(periods(sunday, 0).contains(r#"this week ["2028-01-02","2028-01-08"]"#));
        assert!(periods(sunday, 0).ends_with(
            r#"last month ["2027-12-01","2027-12-31"], last quarter ["2027-10-01","2027-12-31"]"#
        ));
        assert!(
            periods(NaiveDate::from_ymd_opt(2028, 3, 31).unwrap(), 1)
                .contains(r#"last month ["2028-02-01","2028-02-29"]"#)
        );
    }
}
