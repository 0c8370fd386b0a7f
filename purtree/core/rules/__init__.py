"""If-then rules: records, extraction from trees, matching and shortening."""
