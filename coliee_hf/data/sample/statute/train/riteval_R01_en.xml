<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<dataset>
<pair id="R01-1-A" label="Y">
<t1>
Article 2
(1) A person not of full age (a "junior") may cancel a contract made without the countersignature of a guardian; provided, however, that this does not apply to a contract for food, schooling or passage by ferry.
(2) The right to cancel lapses six months after the junior comes of full age.
Article 3
A junior who showed a forged certificate of age to the other party may not cancel under the preceding Article.
</t1>
<t2>
A junior may in general cancel a contract made without a guardian's countersignature, but not after showing the other party a forged certificate of age.
</t2>
</pair>
<pair id="R01-1-I" label="N">
<t1>
Article 2
(1) A person not of full age (a "junior") may cancel a contract made without the countersignature of a guardian; provided, however, that this does not apply to a contract for food, schooling or passage by ferry.
(2) The right to cancel lapses six months after the junior comes of full age.
</t1>
<t2>
A, aged fifteen, bought bread and cheese from B without asking any adult. A may undo the purchase.
</t2>
</pair>
<pair id="R01-1-U" label="Y">
<t1>
Article 4
(1) If nothing has been heard of a person for ninety days, the district court may appoint a caretaker of that person's estate at the request of a spouse or a creditor.
(2) A caretaker may sell perishable goods, but needs leave of the court to sell land.
</t1>
<t2>
A creditor may ask the district court to appoint a caretaker for the estate of a person of whom nothing has been heard for ninety days.
</t2>
</pair>
<pair id="R01-2-A" label="Y">
<t1>
Article 7
(1) A written offer stays open for twelve days and may not be withdrawn during that time, unless the offer reserves the right to withdraw.
(2) A spoken offer lapses at sunset on the day it is made.
</t1>
<t2>
A written offer that reserves the right to withdraw may be withdrawn within twelve days.
</t2>
</pair>
<pair id="R01-2-I" label="N">
<t1>
Article 11
(1) A party led into a contract by the deceit of the other party may cancel it within one year of discovering the truth.
(2) Praise of goods in general terms is not deceit.
</t1>
<t2>
A party led into a contract by the other party's deceit may cancel it three years after discovering the truth.
</t2>
</pair>
<pair id="R01-2-U" label="N">
<t1>
Article 13
A contract obtained by a threat is void, whoever made the threat. Goods handed over under it may be recovered even from a later buyer who knew nothing of the threat.
</t1>
<t2>
A contract obtained by a threat is valid if the threat was made by a stranger to the contract.
</t2>
</pair>
<pair id="R01-3-A" label="Y">
<t1>
Article 16
(1) A contract made in the name of another without a mandate binds that other only if adopted within thirty days.
(2) Failing adoption, the pretended agent must make good the loss of the other party, unless that party knew that there was no mandate.
</t1>
<t2>
A, who had no authority, sold B's car to C in B's name. B is bound if B approves the sale a week later.
</t2>
</pair>
<pair id="R01-3-I" label="Y">
<t1>
Article 18
A claim for money lapses four years after it falls due; provided, however, that a claim for wages lapses after eight years.
Article 19
The period in the preceding Article starts afresh when the debtor pays any part of the debt or admits it in writing. A demand by the creditor has no such effect.
</t1>
<t2>
A's claim for money fell due five years ago, and the debtor B paid part of it two years ago. The claim has not lapsed.
</t2>
</pair>
<pair id="R01-3-U" label="N">
<t1>
Article 25
(1) A finder of lost goods must report them to the parish clerk within ten days.
(2) A finder who has so reported becomes the owner if nobody claims the goods within one year, and is due a reward of one tenth of their value if the owner claims them.
</t1>
<t2>
A picked up a purse in the street and told nobody. After one year A is its owner.
</t2>
</pair>
<pair id="R01-4-A" label="Y">
<t1>
Article 27
The keeper of a swarm of bees remains its owner while pursuing it and may enter the land of another to do so, paying for any damage. Once pursuit is given up, the swarm belongs to the owner of the land where it settles.
</t1>
<t2>
A keeper pursuing a swarm of bees may enter the land of another, but must pay for any damage.
</t2>
</pair>
<pair id="R01-4-I" label="Y">
<t1>
Article 30
If the same land is sold to two buyers, the buyer first entered in the land book is the owner, unless that buyer knew of an earlier sale at the time of buying.
</t1>
<t2>
Of two buyers of the same land, neither of whom knew of the other, the one first entered in the land book is the owner.
</t2>
</pair>
<pair id="R01-4-U" label="N">
<t1>
Article 32
(1) Fruit that falls from a tree belongs to the owner of the land on which it falls.
(2) An owner of land may cut branches that overhang the boundary after giving the neighbour twenty days' notice.
</t1>
<t2>
A may saw off the limbs of B's oak that reach over A's land without warning B.
</t2>
</pair>
<pair id="R01-5-A" label="Y">
<t1>
Article 35
An upstream owner may draw water from a stream for household use without limit, but may not draw more than one third of the flow for irrigation or for a mill.
Article 35-2
While the parish has declared a drought, no water may be drawn under the preceding Article except for household use.
</t1>
<t2>
An upstream owner may draw water from a stream for household use even while the parish has declared a drought.
</t2>
</pair>
<pair id="R01-5-I" label="Y">
<t1>
Article 36
Any co-owner may order urgent repairs alone. Letting the shared thing needs the holders of more than half of the shares, and selling it needs all of them.
</t1>
<t2>
A, one of three proprietors of a barn, may hire a builder to fix its collapsing roof without asking the others.
</t2>
</pair>
<pair id="R01-5-U" label="N">
<t1>
Article 38
(1) A repairer may retain the thing repaired until the bill for that repair is paid, but not for earlier bills.
(2) A wheelchair or other medical aid may never be retained.
</t1>
<t2>
A mended B's wheelchair. A may keep it until B pays for the work.
</t2>
</pair>
<pair id="R01-6-A" label="N">
<t1>
Article 43
A debtor is not liable for delay while a storm closes the harbour; provided, however, that this does not apply if the debtor was already late when the harbour closed.
</t1>
<t2>
A debtor who was already late when a storm closed the harbour is not liable for the delay during the closure.
</t2>
</pair>
<pair id="R01-6-I" label="N">
<t1>
Article 9
The following dealings are void unless made by a deed signed before two witnesses:
(i) a sale of land;
(ii) a guarantee of another person's debt; and
(iii) a lease for longer than seven years.
Article 45
(1) A guarantor need not pay until the creditor has sued the debtor and failed to collect.
(2) A guarantor is released if the creditor gives the debtor more time without the guarantor's consent.
</t1>
<t2>
A guarantor who gave a guarantee by a deed before two witnesses must pay before the creditor has sued the debtor.
</t2>
</pair>
<pair id="R01-6-U" label="Y">
<t1>
Article 46
The risk of accidental loss of goods sold passes to the buyer on delivery or, if the goods go by ship, when they are unloaded on the quay.
</t1>
<t2>
If goods go by ship, the risk of accidental loss passes to the buyer when they are unloaded on the quay.
</t2>
</pair>
<pair id="R01-7-A" label="N">
<t1>
Article 50
(1) The landlord must keep the roof, walls and pipes of a dwelling in repair. The tenant must sweep the chimney and replace broken glass.
(2) If the landlord fails to repair within fourteen days of notice, the tenant may have the work done and deduct the cost from the rent.
</t1>
<t2>
A rents a flat from B. The cost of a new pane for a smashed window falls on B.
</t2>
</pair>
<pair id="R01-7-I" label="N">
<t1>
Article 54
An innkeeper is liable for the theft of a guest's luggage, whatever a posted sign may say; provided, however, that the innkeeper is liable for money and jewels only if they were placed in the safe.
Article 55
The preceding Article applies mutatis mutandis to a ferry operator on an overnight crossing.
</t1>
<t2>
A ferry operator on an overnight crossing is liable for the theft of jewels that were not placed in the safe.
</t2>
</pair>
<pair id="R01-7-U" label="Y">
<t1>
Article 57
The keeper of an animal is liable for the harm it does even without carelessness, unless the victim provoked the animal or was trespassing.
</t1>
<t2>
A's horse kicked B, who was walking quietly along a public road. A must pay compensation although A took every care.
</t2>
</pair>
<pair id="R01-8-A" label="N">
<t1>
Article 59
A person who damages property to save a human life is not liable for the damage. The person saved must compensate the owner.
</t1>
<t2>
A broke down B's door to pull C out of a deadly fire. A must pay for the door.
</t2>
</pair>
</dataset>
