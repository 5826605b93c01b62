export interface SlugOptions {
  separator?: string;
  maxChars?: number;
}

export function slugify(title: string, options: SlugOptions = {}): string {
  return title.toLowerCase().split(/\W+/).join(options.separator ?? "-").slice(0, options.maxChars);
}
