//! Many runs, their storage and their comparison.
