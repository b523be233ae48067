//! Why a request is not answered, and what its sender is told.

use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};

use crate::web::error_pages::{error_page, way_to_front};
use crate::web::negotiate;

const WITHOUT_A_TOKEN: &str = "A browser sends none, so open the address of --web.status-address. \
    With the chart, use kubectl port-forward to port 8081 of the exporter's pod.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    BadCertificate,
    BadPassword,
    BadToken,
    /// The token is good, and its owner lacks the right.
    NoRight,
    /// The credentials could not be checked in time.
    NoAnswer,
}

impl Refusal {
    fn status_and_advice(self) -> (StatusCode, &'static str) {
        match self {
            Self::BadCertificate => (
                StatusCode::FORBIDDEN,
                "an allowed client certificate is needed",
            ),
            Self::BadPassword => (
                StatusCode::UNAUTHORIZED,
                "a valid user name and password are needed",
            ),
            Self::BadToken => (StatusCode::UNAUTHORIZED, "a valid bearer token is needed"),
            Self::NoRight => (
                StatusCode::FORBIDDEN,
                "the token's owner needs the right to get the non-resource URL /metrics",
            ),
            Self::NoAnswer => (
                StatusCode::SERVICE_UNAVAILABLE,
                "the credentials could not be checked; try again",
            ),
        }
    }

    /// A browser gets a page, and any other client a line.
    pub fn answer(self, request: &Request) -> Response {
        let (status, advice) = self.status_and_advice();
        let mut response = if !negotiate::accepts_html(request.headers()) {
            (status, format!("{advice}\n")).into_response()
        } else if self == Self::BadToken {
            let advice = format!("{advice}. {WITHOUT_A_TOKEN}");
            error_page(status, &advice, &way_to_front(request.uri()))
        } else {
            error_page(status, advice, &way_to_front(request.uri()))
        };
        let challenge = match self {
            Self::BadPassword => r#"Basic realm="kube-lifecycle-exporter""#,
            Self::BadToken => "Bearer",
            _ => return response,
        };
        let challenge = HeaderValue::from_static(challenge);
        (response.headers_mut()).insert(header::WWW_AUTHENTICATE, challenge);
        response
    }
}
