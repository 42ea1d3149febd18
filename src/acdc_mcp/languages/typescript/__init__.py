"""TypeScript and JavaScript, also in Vue and Svelte files."""
