// Where the page is served. Each limit class has a page, keys and drafts of its own.

export const BASE = location.pathname;

export const CLASS = BASE.match(/\/classes\/([^/]+)\/$/)?.[1];
