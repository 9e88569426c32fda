"""The theorems that a proof may cite, each with its conditions and its rule."""
