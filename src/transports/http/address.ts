import { attempt } from "es-toolkit/util";
import {
  convertIPv4BinaryToString,
  convertIPv4MappedIPv6ToIPv4,
  convertIPv6ToBinary,
  isIPv4MappedIPv6,
} from "hono/utils/ipaddr";

/** What counts as one caller: an IPv4 address, or the /64 that one IPv6 subscriber holds. */
export function networkOf(address: string): string {
  if (!address.includes(":")) return address;
  const [, bits] = attempt(() => convertIPv6ToBinary(address));
  if (bits === null) return address;
  return isIPv4MappedIPv6(bits)
    ? convertIPv4BinaryToString(convertIPv4MappedIPv6ToIPv4(bits))
    : `${(bits >> 64n).toString(16)}/64`;
}
