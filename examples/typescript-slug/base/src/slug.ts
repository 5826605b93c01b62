export interface SlugOptions {
  separator?: string;
}

export function slugify(title: string, options: SlugOptions = {}): string {
  return title.toLowerCase().split(/\W+/).join(options.separator ?? "-");
}
